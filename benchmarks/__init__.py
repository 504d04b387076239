"""Side-by-side timings of lecturekit and its peers: ``python -m benchmarks``."""
