"""Exact best subset: the model that no other choice of columns can beat."""

from collections.abc import Hashable, Iterable
from typing import cast

from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import warn
from ...numerics.threads import tame_threads
from ...results import criteria
from .branch_and_bound import BranchAndBound
from .results import REMEDY, SubsetModel, SubsetPath


@tame_threads
def best_subset(
    X: Table,
    y: Response,
    *,
    criterion: criteria.Criterion = "bic",
    keep: Iterable[Hashable] = (),
    max_size: int | None = None,
    time_limit: float | None = 60,
    threads: int | None = None,
) -> SubsetModel:
    """The model with the lowest criterion among all 2^p, by branch and bound.

    Removing columns never lowers SSE, so one fit can rule out every model inside it. The search
    is exact, though it fits only a tiny share of the models. Each indicator of a category is
    a column of its own. Of models that tie, the smallest wins, then the one with earlier columns.

    Parameters
    ----------
    criterion : "adjr2", "cp", "aic", "bic" or a number
        A number is the λ of Crit_λ = n log(SSE / n) + λm.
    keep
        Columns that every model must hold.
    max_size
        The most predictors allowed, kept ones included: by default p, or n / 2 when p >= n - 1.
        Unless it is given, a criterion that runs towards a perfect fit raises ``NoMinimumError``.
    time_limit
        Seconds to search, not counting compilation on first use; None for no limit. If they
        are too few, the best model found comes back with a warning and ``proved=False``.
    threads
        At most one per core, which is the default. A proved answer is the same for any number.

    Examples
    --------
    >>> import lecturekit as lk
    >>> model = lk.best_subset(*lk.load_diabetes(), criterion="bic")
    >>> model.variables, model.proved
    (('sex', 'bmi', 'map', 'hdl', 'ltg'), True)
    """
    method = f"Best subset by {criteria.label(criterion)}"
    search = BranchAndBound(prepare(X, y), criterion, keep, max_size, time_limit, threads)
    search.run()
    model = cast(SubsetModel, search.path(method).best(criterion))
    if not model.proved:
        warn(f"{model.notes[0]} {REMEDY}")
    return model


@tame_threads
def best_subset_path(
    X: Table,
    y: Response,
    *,
    keep: Iterable[Hashable] = (),
    max_size: int | None = None,
    time_limit: float | None = 60,
    threads: int | None = None,
) -> SubsetPath:
    """The model with the lowest SSE of each size m = 0, 1, 2, ..., by branch and bound.

    The options are those of ``best_subset``. The path starts at the kept columns, and ends at
    ``max_size``, at a perfect fit, or when every other column depends on those in the model.
    If time runs out, the smaller sizes are proved first.

    Examples
    --------
    >>> import lecturekit as lk
    >>> path = lk.best_subset_path(*lk.load_diabetes())
    >>> path.of_size(3).variables
    ('bmi', 'map', 'ltg')
    """
    search = BranchAndBound(prepare(X, y), None, keep, max_size, time_limit, threads)
    search.run()
    path = search.path("Best subset")
    if path.caveat:
        warn(f"{path.caveat} {REMEDY}")
    return path
