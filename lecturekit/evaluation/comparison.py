"""Compare selection methods on one table, by cross-validation on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..inputs.prepare import prepare
from ..inputs.table import Response, Table
from ..messages import UnsuitableError
from ..methods.bayes.emvs import emvs_path
from ..methods.lasso.path import lasso_path
from ..methods.ols import full_model
from ..methods.ridge import ridge_path
from ..methods.stepwise.stepwise import stepwise, stepwise_path
from ..methods.subset.best_subset import best_subset
from ..results.model import Model
from ..results.summaries import BINARY
from .cross_validation import CrossValidation, Select, fit_one, model_in, run_folds
from .folds import FoldedTable, Folds
from .tuning import tune

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EXACT_LIMIT = 40  # columns; beyond this, a search in every fold can take minutes


def exact_bic(X: Table, y: Response) -> Model:
    design = prepare(X, y)
    if design.p > EXACT_LIMIT or design.wide:
        raise UnsuitableError(
            f"Exact search is tried only on tall tables of up to {EXACT_LIMIT} columns."
        )
    return best_subset(X, y, criterion="bic")


METHODS: dict[str, Select] = {
    "Full model": full_model,
    "Forward, AIC": lambda X, y: stepwise(X, y, criterion="aic"),
    "Forward, BIC": lambda X, y: stepwise(X, y, criterion="bic"),
    "Backward, BIC": lambda X, y: stepwise(X, y, criterion="bic", direction="backward"),
    "Forward, CV": lambda X, y: tune(stepwise_path, X, y, by="size", folds=5).model,
    "Best subset, BIC": exact_bic,
    "Lasso, CV": lambda X, y: tune(lasso_path, X, y, folds=5).model,
    "Post-Lasso, CV": lambda X, y: tune(lasso_path, X, y, folds=5, refit=True).model,
    "Relaxed Lasso, CV": lambda X, y: tune(lasso_path, X, y, folds=5, refit="relaxed").model,
    "Ridge, CV": lambda X, y: tune(ridge_path, X, y, folds=5).model,
    "EMVS": lambda X, y: emvs_path(X, y).best(),
}


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several methods, scored on the same folds.

    Attributes
    ----------
    results : dict
        Each method's ``CrossValidation``.
    models : dict
        Its fit to all rows.
    skipped : dict
        The reason for each method that cannot be used on this table.
    r2 : dict
        The R² of each fit to all rows.
    """

    results: dict[str, CrossValidation]
    models: dict[str, Any]
    skipped: dict[str, str]
    r2: dict[str, float]

    @property
    def table(self) -> pd.DataFrame:
        """Size, R² and cross-validated OSR², best first.

        ``behind`` is the OSR² lost to the leader. Its standard error compares the two methods
        row by row, so it is the one to judge a difference by. Both errors tend to be too small.
        """
        leader = max(self.results.values(), key=lambda result: result.osr2)
        rows = {}
        for name, result in self.results.items():
            extra = result.errors.to_numpy() - leader.errors.to_numpy()
            rows[name] = {
                "size": getattr(model_in(self.models[name]), "size", np.nan),
                "r2": self.r2[name],
                "osr2": result.osr2,
                "osr2_se": result.osr2_se,
                "behind": leader.osr2 - result.osr2,
                "behind_se": leader.standard_error(extra),
            }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
        return table.iloc[np.argsort(table["behind"].round(10).to_numpy(), kind="stable")]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each method's OSR², with its standard error, beside its in-sample R²."""
        from .. import plots

        return plots.comparison(self.table, ax)

    def __repr__(self) -> str:
        skipped = [f"Skipped {name}: {why}" for name, why in self.skipped.items()]
        binary = any(model and model.design.binary for model in map(model_in, self.models.values()))
        text = self.table.astype({"size": "Int64"}).to_string(float_format="{:z.3f}".format)
        return "\n".join([text, *skipped, *[BINARY] * binary])


def compare(
    X: Table,
    y: Response,
    *,
    methods: Mapping[str, Select] | None = None,
    folds: Folds = 10,
    groups: Any = None,
    seed: int = 0,
) -> Comparison:
    """Cross-validate several methods on the same folds, each tuned inside every fold.

    ``methods`` maps names to functions or estimators, as ``cross_validate`` takes them; by default
    it is ``lk.METHODS``. If any is a function, all are scored on the rows that have no gaps.
    A method that lecturekit refuses on this table is skipped; any other error is raised.

    Examples
    --------
    >>> import lecturekit as lk
    >>> methods = {"All ten": lk.ols, "BMI alone": lambda X, y: lk.ols(X[["bmi"]], y)}
    >>> lk.compare(*lk.load_diabetes(), methods=methods).table.index.tolist()
    ['All ten', 'BMI alone']
    """
    methods = methods or METHODS
    table = FoldedTable(X, y, list(methods.values()), folds, groups, seed)
    results, models, skipped, r2 = {}, {}, {}, {}
    for name, select in methods.items():
        try:
            models[name], results[name] = fit_one(select, table), run_folds(select, table, name)
        except UnsuitableError as refusal:
            skipped[name] = str(refusal).split(" Try ")[0]  # the remedies are in the comparison
        else:
            r2[name] = _r2(models[name], *table.rows(select, np.flatnonzero(table.usable)))
    if not results:
        raise UnsuitableError(f"No method could be used on this table: {skipped}")
    return Comparison(results, models, skipped, r2)


def _r2(fitted: Any, X: Table, y: Any) -> float:
    if isinstance(fitted, Model):
        return fitted.r2
    return float(1 - np.mean((y - np.ravel(fitted.predict(X))) ** 2) / np.var(y))
