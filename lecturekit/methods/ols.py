"""Least squares with no selection."""

import numpy as np

from ..inputs.prepare import prepare
from ..inputs.table import Response, Table
from ..numerics.threads import tame_threads
from ..results import criteria
from ..results.model import Model


@tame_threads
def ols(X: Table, y: Response) -> Model:
    """Ordinary least squares on every column of X, with an intercept.

    Examples
    --------
    >>> import lecturekit as lk
    >>> model = lk.ols(*lk.load_diabetes())
    >>> model.size, round(model.r2, 3)
    (10, 0.518)
    """
    design = prepare(X, y, alphabetical=True)
    if design.p >= design.n:
        criteria.refuse_if_wide(design, "Least squares on every column")
    columns = np.arange(design.p)
    design.refuse_dependent(columns)
    return Model(design, columns, "Least squares", selected=False)


@tame_threads
def full_model(X: Table, y: Response) -> Model:
    """Least squares on every column that does not depend on earlier ones."""
    design = prepare(X, y)
    criteria.refuse_if_wide(design, "The full model")
    return Model(design, design.independent, "Full model", selected=False)
