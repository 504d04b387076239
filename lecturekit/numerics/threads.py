"""Share work among threads, and keep the linear-algebra libraries' own out of their way."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, cached_property, wraps
from typing import Any, TypeVar, cast

import scipy.linalg  # noqa: F401 (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from ..messages import inside_fold
from .memory import workers

Method = TypeVar("Method", bound=Callable)
Result = TypeVar("Result")
# Multiplications in X'X or XX'. Below this, threads save little on an idle machine, and on a
# busy one they wait for each other at every call, which has cost a factor of forty.
LARGE = 2e10
WORTH_THREADS = 300_000  # numbers in X. With fewer, threads would mostly wait for Python's lock.
# Whether BLAS is held to one thread already. The setting is shared by the whole process, so
# threads that each set and restored it would undo one another.
_single = ContextVar("single", default=False)


class lazy(cached_property[Result]):
    """A ``cached_property`` that threads need not queue for, as they must in Python 3.11."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))


@cache
def _pools(large: bool) -> ThreadpoolController:
    """The pools to hold to one thread: all of them, or on large data all but NumPy's.

    NumPy and SciPy each install a BLAS whose idle threads spin. Code that alternates between
    the two can run ten times slower with both pools awake than with either alone.
    """
    pools = ThreadpoolController().select(user_api="blas")
    paths = [pool["filepath"] for pool in pools.info()]
    if large:
        paths = [path for path in paths if len(paths) > 1 and "numpy" not in path]
    return pools.select(filepath=paths)


@contextmanager
def _limit(large: bool) -> Iterator[None]:
    # The controller's own ``limit`` would add a tenth to the time of a small fit.
    before = [(pool, pool.get_num_threads()) for pool in _pools(large).lib_controllers]
    token = _single.set(not large)
    try:
        for pool, _ in before:
            pool.set_num_threads(1)
        yield
    finally:
        _single.reset(token)
        for pool, threads in before:
            pool.set_num_threads(threads)


def tame_threads(method: Method) -> Method:
    """Limit BLAS threads while ``method(X, ...)`` runs, and restore them afterwards."""

    @wraps(method)
    def limited(X: Any, *args: Any, **options: Any) -> Any:
        if _single.get():
            return method(X, *args, **options)
        shape = getattr(X, "shape", None) or (0,)
        with _limit(math.prod(shape) * min(shape) >= LARGE):
            return method(X, *args, **options)

    return cast(Method, limited)


def in_threads(
    work: Callable[[int], Result], times: int, *, size: int, copies: float, shown: Callable = iter
) -> list[Result]:
    """``work(0)``, ``work(1)``, ..., on every core if each works through a large enough table.

    Each may hold so many ``copies`` of the table's ``size`` numbers. ``shown`` is a progress bar.
    """
    alone = size <= WORTH_THREADS or times < 2 or inside_fold.get()  # folds have the cores already
    if alone or (threads := workers(copies * size)) == 1:
        return list(shown(map(work, range(times))))
    with _limit(large=False):
        context, pool = copy_context(), ThreadPoolExecutor(threads)
        try:
            return list(shown(pool.map(lambda k: context.copy().run(work, k), range(times))))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a thread
