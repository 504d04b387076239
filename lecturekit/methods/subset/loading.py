"""Load the exact search's compiled parts before its clock starts, compiling them if need be."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from tqdm import tqdm

from ...inputs.prepare import prepare
from .nodes import Branch, Node, Records
from .stack import Stack


@cache
def load_search() -> None:
    with _toy_problem() as records:
        records.offer(1.0, records.members[0])
        Stack(Node(Branch(1, 1, [], [0]), records)).explore(records, budget=1)


@cache
def load_start() -> None:
    from .start import FloatingSearch

    with _toy_problem() as records:
        FloatingSearch(prepare([0, 1, 2], [0, 2, 1]), np.empty(0, int), records).advance(1, True)


@contextmanager
def _toy_problem() -> Iterator[Records]:
    """Records to run the code on once, with a notice if that means compiling it."""
    from numba.core import event

    class Notice(event.Listener):
        def on_start(self, _: event.Event) -> None:
            bar.update()

        on_end = on_start

    message, collecting = "Compiling the exact search, on first use only: {elapsed}", gc.isenabled()
    gc.disable()  # collecting the compiler's garbage as it goes would add a second
    try:
        with (
            tqdm(bar_format=message, delay=1, leave=False, miniters=1) as bar,
            event.install_listener("numba:compile", Notice()),
        ):
            yield Records.none_yet(np.eye(2), 0.1, top=1)
    finally:
        if collecting:
            gc.enable()
