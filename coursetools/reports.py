"""Write what people read after grading: each student's feedback, and the answers to be marked."""

import copy
import functools
import itertools
import re
from pathlib import Path

from nbconvert import HTMLExporter
from nbformat import NotebookNode, v4

from coursetools.cells import kind, label, name, points
from coursetools.exercises import fingerprint, to_bytes, write_keeping_earlier


def written_answer(
    run: NotebookNode, problem: NotebookNode, exercise: NotebookNode
) -> list[NotebookNode]:
    """Return the answer cell and any cells added beside it, leaving out the blank ones."""
    originals = [cell.metadata.get("original") for cell in run.cells]
    if name(problem) not in originals:
        return []
    at = originals.index(name(problem))

    def added(cell: NotebookNode) -> bool:
        return "original" not in cell.metadata

    before = list(itertools.takewhile(added, reversed(run.cells[:at])))[::-1]
    cells = [*before, run.cells[at], *itertools.takewhile(added, run.cells[at + 1 :])]
    stub = next(cell.source for cell in exercise.cells if name(cell) == name(problem))
    return [cell for cell in cells if cell.source.strip() not in ("", stub)]


def write_marking_notebook(
    path: Path, runs: list[NotebookNode], solved: NotebookNode, exercise: NotebookNode
) -> None:
    """Gather the written answers problem by problem, in the order of marks.csv."""
    cells = []
    for question, problem in itertools.pairwise(solved.cells):
        if kind(problem) != "written":
            continue
        cells += [v4.new_markdown_cell(f"# {label(problem)}, out of {points(problem):g}")]
        cells += [question, v4.new_markdown_cell("## Model answer"), problem]
        for run in runs:
            if answer := written_answer(run, problem, exercise):
                title = f"## {label(problem)}: {_literal(run.metadata.student)}"
                cells += [v4.new_markdown_cell(title), *answer]
    cells = [copy.deepcopy(cell) for cell in cells]
    for number, cell in enumerate(cells):
        cell.update(id=f"cell-{number}", metadata={"editable": False})
    kernel = {"kernelspec": solved.metadata.kernelspec}
    write_keeping_earlier(path, to_bytes(v4.new_notebook(cells=cells, metadata=kernel)))


def write_feedback(
    folder: Path,
    run: NotebookNode,
    problems: dict[str, NotebookNode],
    scores: dict[str, float | None],
    comments: dict[str, str],
) -> None:
    """Write a student's marks, then their notebook as it ran. No solution or test is shown."""
    student = run.metadata.student
    total, out_of = sum(s or 0 for s in scores.values()), sum(map(points, problems.values()))
    lines = [f"# {_literal(student)}: {total:g} out of {out_of:g}"]
    for problem, score in scores.items():
        cell = problems[problem]
        mark = "not marked yet" if score is None else f"{score:g} out of {points(cell):g}"
        remark = comments.get(problem, "").removeprefix("'") or _verdict(run, cell)
        lines.append(f"- **{_literal(problem)}: {mark}.** {_literal(remark)}")
    lines += [f"\nNote: {_literal(note)}." for note in run.metadata.notes]
    lines.append(
        "\nMarking repeats each check on further inputs, so a check that passed for you can fail "
        "here if your answer suits only the inputs that you saw."
    )
    page = v4.new_notebook(cells=[v4.new_markdown_cell("\n".join(lines)), *run.cells])
    html, _ = _exporter().from_notebook_node(page, {"metadata": {"name": "Feedback"}})
    # Some characters are not allowed in file names; the fingerprint keeps such names apart.
    stem = re.sub(r"[^\w .,'()@-]", "_", student)[:60]
    stem += "" if stem == student else f"-{fingerprint(student)}"
    folder.mkdir(exist_ok=True)
    (folder / f"{stem}.html").write_text(html, encoding="utf-8")


@functools.cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(sanitize_html=True, exclude_anchor_links=True)


def _verdict(run: NotebookNode, problem: NotebookNode) -> str:
    """Return what a check said if it failed."""
    checks = [c for c in run.cells if kind(c) == "check" and name(c) == name(problem)]
    errors = [out for cell in checks for out in cell.outputs if out.output_type == "error"]
    if errors and errors[0].ename == "NotAttempted":
        return "Not attempted."
    return errors[0].evalue if errors else ""


def _literal(text: str) -> str:
    """Write text so that neither Markdown nor HTML reads anything into it."""
    return re.sub(r"[^\w ,.]|_", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
