"""The course's two data sets, which need no network. Credits are in data/CREDITS.md."""

from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd

DATA = files("lecturekit") / "data"
DIABETES_COLUMNS = ["age", "sex", "bmi", "map", "tc", "ldl", "hdl", "tch", "ltg", "glu"]


def load_diabetes(*, extended: bool = False) -> tuple[pd.DataFrame, pd.Series]:
    """Disease progression after a year in 442 diabetes patients (Efron et al., 2004).

    The ten predictors are age, sex, body mass index, mean arterial pressure and six blood
    measurements. With ``extended``, they are z-scored, joined by 9 squares and 45 products,
    and z-scored again, which gives the lecture's 64 columns.

    Examples
    --------
    >>> X, y = load_diabetes(extended=True)
    >>> X.shape
    (442, 64)
    """
    from sklearn import datasets

    values, response = datasets.load_diabetes(return_X_y=True, scaled=False)
    X = pd.DataFrame(values, columns=DIABETES_COLUMNS)
    if extended:
        z = (X - X.mean()) / X.std()
        squares = {f"{a}^2": z[a] ** 2 for a in z if a != "sex"}
        products = {f"{a}:{b}": z[a] * z[b] for a, b in combinations(z, 2)}
        X = pd.DataFrame({**z, **squares, **products})
        X = (X - X.mean()) / X.std()
    return X, pd.Series(response, name="progression")


def lecture_split() -> tuple[np.ndarray, np.ndarray]:
    """Positions of the lecture's 309 training rows and 133 test rows in the diabetes data.

    Examples
    --------
    >>> [len(rows) for rows in lecture_split()]
    [309, 133]
    """
    lines = (DATA / "lecture_test_rows.txt").read_text(encoding="utf-8").splitlines()
    test = np.loadtxt(lines, dtype=int)
    return np.setdiff1d(np.arange(442), test), test


def load_crime() -> tuple[pd.DataFrame, pd.Series]:
    """Violent crime in 1,994 US communities, with 99 predictors (Redmond; UCI; CC BY 4.0).

    Every column was rescaled to [0, 1] at the source. ``crime_columns`` says what each means.

    Examples
    --------
    >>> X, y = load_crime()
    >>> X.shape, y.name
    ((1994, 99), 'ViolentCrimesPerPop')
    """
    with (DATA / "crime.csv.gz").open("rb") as file:
        table = pd.read_csv(file, compression="gzip").copy()  # one block, which is quicker to use
    return table.iloc[:, :-1], table.iloc[:, -1]


def crime_columns() -> pd.Series:
    """The source's description of each column of the crime data.

    Examples
    --------
    >>> crime_columns()["NumStreet"]
    'number of homeless people counted in the street'
    """
    with (DATA / "crime_columns.csv").open("rb") as file:
        return pd.read_csv(file, index_col="column")["description"]
