"""The instructor's commands: make the exercises, build a hand-out, and grade a class."""
