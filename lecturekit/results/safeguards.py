"""Compare rows with those that a model was fitted to, and notice what would mislead."""

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object as fingerprints

from ..inputs.design import Design
from ..inputs.table import Response, Table
from ..messages import inside_fold, listed, warn

FAR = 6  # standard deviations from the training mean
SAME = 1e-4  # standard deviations, which is more than round-off


def point_out_far_rows(
    design: Design, columns: np.ndarray, Z: np.ndarray, deviations: np.ndarray, index: pd.Index
) -> None:
    """Warn of rows whose predictors, or predictions, lie far beyond the training rows' values."""
    if inside_fold.get() or not len(design.y):
        return
    y_scale = design.y_scale
    if not any((part > FAR).any() or (part < -FAR).any() for part in (Z, deviations / y_scale)):
        return
    distances = abs(np.column_stack([Z, deviations / y_scale]))
    suspects = np.flatnonzero((distances > FAR).any(axis=0))
    # A long-tailed column often goes further out than before. A prediction should not.
    reach = [
        3 * abs(design.Z[:, columns[k]]).max()
        if k < len(columns)
        else abs(design.y).max() / y_scale
        for k in suspects
    ]
    far = distances[:, suspects] > np.maximum(FAR, reach)
    if rows := index[far.any(axis=1)].tolist():
        names = [*(design.names[j] for j in columns), f"predicted {design.response.name}"]
        warn(
            f"Do not trust the predictions for the rows labelled {listed(rows)}. They lie far "
            f"outside the training rows in {listed([names[k] for k in suspects[far.any(axis=0)]])}."
        )


def refuse_training_rows(old: Design, columns: np.ndarray, new: Design) -> None:
    """Refuse new rows that repeat training rows, as their labels or their values show."""
    labelled = new.response[new.response.index.isin(old.response.index)]
    repeats = len(labelled) * fingerprints(labelled).isin(fingerprints(old.response)).all()
    columns = columns[new.varies]
    Z_new = (new.Z * new.x_scale + (new.x_mean - old.x_mean[columns])) / old.x_scale[columns]
    before, now = (
        fingerprints(pd.DataFrame(np.column_stack([Z.round(6) + 0.0, y])), index=False)
        for Z, y in [(old.Z[:, columns], old.response), (Z_new, new.response)]
    )
    # Discrete rows also match by chance, about as often as training rows match each other.
    # Chance does not bring each of them back exactly as many times as before.
    share, chance = now.isin(before).mean(), before.duplicated(keep=False).mean()
    beyond_chance = share > chance + 0.1 + 4 * (chance * (1 - chance) / len(now)) ** 0.5
    if beyond_chance or (now.nunique() > 3 and np.array_equal(np.sort(now), np.sort(before))):
        repeats = now.isin(before).sum()
    if repeats:
        raise ValueError(
            f"{repeats} of these rows helped to choose the variables, so p-values from them "
            "would mislead. Set fresh rows aside with lk.split before selecting."
        )


def refuse_transformed(design: Design, columns: np.ndarray, X: Table, y: Response) -> None:
    """Refuse a fit to rows that are not among X and y, for new rows would not be changed alike."""
    message = (
        "The method changed X or y before fitting, so its model does not apply to rows as they "
        "come. Put that step in a scikit-learn pipeline, such as make_pipeline(StandardScaler(), "
        "lk.SelectionRegressor(select)), or for y in a TransformedTargetRegressor."
    )
    try:
        Z, deviations = design.to_score(X, y, columns)
    except ValueError as mismatch:
        raise ValueError(message) from mismatch
    weights = np.cos(np.arange(len(columns)))  # any uneven mix will do as a row's signature
    given = np.sort(np.append(Z @ weights + deviations / design.y_scale, np.inf))
    fitted = np.sort(design.Z[:, columns] @ weights + design.y / design.y_scale)
    if (given[np.searchsorted(given, fitted - SAME)] > fitted + SAME).any():
        raise ValueError(message)
