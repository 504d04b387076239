"""See how much a selection owes to the particular rows."""

from typing import Any

import numpy as np
import pandas as pd

from ..inputs.table import Response, Table
from .cross_validation import Select, fit_one, model_in, shares_choosing
from .folds import FoldedTable
from .splits import folds_of_groups


def stability(
    select: Select, X: Table, y: Response, *, times: int = 100, groups: Any = None, seed: int = 0
) -> pd.Series:
    """The share of random half-samples in which each variable is chosen, highest first.

    Ten folds share nearly all their rows, so they agree even on noise. Two halves share none.
    Each random halving gives two of the ``times`` samples. With ``groups``, groups stay whole.

    Examples
    --------
    >>> import lecturekit as lk
    >>> shares = lk.stability(lk.stepwise, *lk.load_diabetes())
    >>> shares[shares > 0.9].index.tolist()
    ['bmi', 'ltg']
    """
    if times < 2:
        raise ValueError(f"times must be 2 or more, not {times!r}.")
    table = FoldedTable(X, y, [select], 2, groups, seed)
    units = np.arange(len(table.y)) if table.groups is None else table.groups

    def chosen_in(k: int) -> Any:
        half, _ = folds_of_groups(units, 2, (seed, k // 2))[k % 2]
        model = model_in(fit_one(select, table, half))
        return model and model.without_rows()

    models = table.each(chosen_in, select, "Halving", times)
    shares = shares_choosing(models)
    never = [name for name in models[0].design.inputs if name not in shares.index]
    return shares.reindex([*shares.index, *never], fill_value=0.0).rename("share of half-samples")
