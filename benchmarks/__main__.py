"""Print the benchmark tables as Markdown, and fail if a peer gives a different answer."""

import argparse
import os
import platform
import shutil
import statistics

import numpy as np

from . import alone, glmnet, races, release
from .measure import duration, header, in_python, r_has, row, times

SLOW = 1  # seconds; the target for exact search is set on problems that take the peer longer
LONG = ("lectures", "grading")  # minutes each, so they run only when named


def summary(ratios: list[float]) -> str:
    return f"geometric mean {statistics.geometric_mean(ratios):,.1f}×, lowest {min(ratios):,.1f}×"


def run(name: str, earlier: str | None) -> bool:
    """Print one table, and say whether all its answers agreed."""
    title, group = races.GROUPS[name]
    timings = ["Peer's time", "Ours", "Ratio", *["Earlier release's ratio"] * bool(earlier)]
    header(title, "Problem", "Peer", *timings, "MB, peer / ours", "Same answer")
    ratios, of_slow, before, agreed = [], [], [], True
    for number, race in enumerate(group()):
        if race.peer.startswith("R ") and not r_has(race.peer.removeprefix("R ")):
            row(race.problem, race.peer, "skipped: not installed", *[""] * (len(timings) + 1))
            continue
        theirs, ours = race.theirs(), in_python(race.ours)
        same = len(ours.answer) == len(theirs.answer) and np.allclose(
            ours.answer, theirs.answer, rtol=race.rtol, atol=0
        )
        agreed &= same
        seconds = theirs.seconds / race.share
        ratios.append(seconds / ours.seconds)
        if earlier:
            before.append(seconds / release.time_race(earlier, name, number))
        if seconds > SLOW:
            of_slow.append(ratios[-1])
        row(
            race.problem,
            race.peer,
            duration(seconds),
            duration(ours.seconds),
            *map(times, ratios[-1:] + before[-1:]),
            f"{theirs.megabytes:,.0f} / {ours.megabytes:,.1f}",
            "yes" if same else "NO",
        )
    if len(ratios) > 1:
        print(f"\nAll rows: {summary(ratios)}.")
    if len(before) > 1:
        print(f"The earlier release: {summary(before)}.")
    if 1 < len(of_slow) < len(ratios):
        print(f"The {len(of_slow)} on which the peer needs over {SLOW} s: {summary(of_slow)}.")
    return agreed


def main() -> None:
    names = [*races.GROUPS, "glmnet", *release.GROUPS, *alone.GROUPS]
    usual = [name for name in names if name not in LONG]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "groups",
        nargs="*",
        help=f"any of {', '.join(names)}; by default all but {' and '.join(LONG)}",
    )
    parser.add_argument("--all", action="store_true", help="run every group")
    parser.add_argument(
        "--release",
        metavar="PYTHON",
        help=f"an earlier release's Python, to time in the races and {', '.join(release.GROUPS)}",
    )
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"no group is named {', '.join(sorted(unknown))}")
    earlier = options.release and shutil.which(options.release)
    if options.release and not earlier:
        parser.error(f"{options.release} is not a program")
    earlier = earlier and os.path.abspath(earlier)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,", end=" ")
    print(f"Python {platform.python_version()}, NumPy {np.__version__}")
    agreed = True
    for name in names if options.all else options.groups or usual:
        if name in races.GROUPS:
            agreed &= run(name, earlier)
        elif name in release.GROUPS:
            agreed &= release.GROUPS[name](earlier)
        elif name == "glmnet":
            glmnet.race()
        else:
            alone.GROUPS[name]()
    if not agreed:
        raise SystemExit("A peer gave a different answer.")


main()
