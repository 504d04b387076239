"""How the inner loops are compiled. numba is slow to load, so modules import this late."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.extending import register_jitable
from numpy import ndarray

# Sums may be reordered, so that the processor does several terms at once.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}

# For a function that only compiled code calls. With no way in from Python, it compiles sooner.
compiled = register_jitable(**OPTIONS)


def cached(function: Callable) -> Callable:
    """Compile a function that Python calls, and keep the machine code for later processes."""
    result = njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # with no folder to write to, each process compiles for itself
        result.enable_caching()
    return result


@compiled
def dot(A: ndarray, i: int, B: ndarray, j: int) -> float:
    """Row i of A times row j of B. Passing the rows themselves would cost as much again."""
    total = 0.0
    for k in range(A.shape[1]):
        total += A[i, k] * B[j, k]
    return total
