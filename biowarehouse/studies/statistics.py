"""Tests over units such as traits, word groups or documents. Intervals are 95%, and p-values two-sided."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import stats

from biowarehouse.errors import SettingError

Floats = NDArray[np.float64]
Figures = dict[str, Any]

_PERMUTATIONS = 9999


def _interval(values: Floats) -> Figures:
    """The 95% confidence interval of the mean, by Student's t."""
    margin = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1) if len(values) > 1 else np.nan
    return {"low": values.mean() - margin, "high": values.mean() + margin}


def _mean(_: Floats, y: Floats) -> Figures:
    return {"mean": y.mean(), **_interval(y)}


def _paired(_: Floats, a: Floats, b: Floats) -> Figures:
    """The paired t-test of `a` against `b`. The effect is Cohen's d: the mean difference over its deviation."""
    differences, effect, p = a - b, np.nan, np.nan
    if len(a) > 1 and np.ptp(differences) > 1e-12:
        effect, p = differences.mean() / differences.std(ddof=1), stats.ttest_rel(a, b).pvalue
    elif len(a) > 1 and not differences.any():
        effect, p = 0, 1
    means: Figures = {"mean_a": a.mean(), "mean_b": b.mean(), "difference": differences.mean()}
    return means | _interval(differences) | {"effect": effect, "wins": np.sum(differences > 0), "p": p}


def _trend(units: Floats, x: Floats, y: Floats) -> Figures:
    """The permutation test of Pearson's correlation, which is the effect.

    `p` shuffles every value, as the thesis does. `p_paired` shuffles within units, so that the differences
    between units do not hide the trend. It and the slope use the units that have each `x` once.
    """
    figures = dict.fromkeys(("slope", "low", "high", "effect", "p", "p_paired"), np.nan)
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return figures
    shuffling: dict[str, Any] = {"n_resamples": _PERMUTATIONS, "batch": 500, "rng": np.random.default_rng(1)}
    figures["effect"], figures["p"] = stats.pearsonr(x, y, method=stats.PermutationMethod(**shuffling))
    levels = np.unique(x)
    by_unit = (np.flatnonzero(units == unit) for unit in np.unique(units))
    complete_units = np.array(
        [y[rows[np.argsort(x[rows])]] for rows in by_unit if np.array_equal(np.sort(x[rows]), levels)]
    )
    if len(complete_units) > 1:
        weights = (levels - levels.mean()) / np.sum((levels - levels.mean()) ** 2)

        def slope(*columns: Floats, axis: int) -> Floats:
            return np.tensordot(weights, np.mean(columns, axis=axis), 1)

        test = stats.permutation_test(tuple(complete_units.T), slope, permutation_type="samples", **shuffling)
        figures |= {"slope": test.statistic, **_interval(complete_units @ weights), "p_paired": test.pvalue}
    return figures


_TESTS: dict[str, tuple[Callable[..., Figures], tuple[str, ...]]] = {
    "mean": (_mean, ("y",)),
    "paired": (_paired, ("a", "b")),
    "trend": (_trend, ("x", "y")),
}


def run_test(test: str, rows: pa.Table) -> pa.Table:
    """One row of figures for each combination of the columns other than `unit` and the test's values.

    The p-values of a table are one family: Benjamini and Hochberg's correction adds a column of adjusted ones.
    """
    function, needed = _TESTS[test]
    if missing := {"unit", *needed} - set(rows.column_names):
        raise SettingError(f"The test {test} needs the columns unit, {', '.join(needed)}; {min(missing)} is missing.")
    keys = rows.drop_columns(["unit", *needed])
    values = np.array([rows[name].cast(pa.float64()).to_numpy() for name in needed])
    units = np.unique(np.array(list(map(str, rows["unit"].to_pylist()))), return_inverse=True)[1]
    groups: dict[str, list[int]] = {}
    for row, key in enumerate(keys.to_pylist() if keys.num_columns else [None] * len(rows)):
        if not np.isnan(values[:, row]).any():
            groups.setdefault(repr(key), []).append(row)
    results = []
    for members in groups.values():
        ordered = np.array(members)[np.lexsort((values[0, members], units[members]))]
        if test == "paired" and len(np.unique(units[ordered])) < len(ordered):
            raise SettingError("A unit is paired twice in one test. Select the columns that tell its rows apart.")
        results.append({"n": len(np.unique(units[ordered]))} | function(units[ordered], *values[:, ordered]))
    firsts = pa.array([members[0] for members in groups.values()], pa.int64())
    columns = {name: keys[name].take(firsts) for name in keys.column_names}
    for name in results[0] if results else ():
        figures = np.array([row[name] for row in results])
        columns[name] = pa.array(figures, from_pandas=True)
        if name in ("p", "p_paired"):
            adjusted, defined = figures.astype(float), ~np.isnan(figures)
            adjusted[defined] = stats.false_discovery_control(adjusted[defined])
            columns[f"{name}_adjusted"] = pa.array(adjusted, from_pandas=True)
    return pa.table(columns)
