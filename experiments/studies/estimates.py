"""Means and regressions with 95% intervals. All rows of one `deal` count as one observation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted, unknown

from ..tournaments.ratings import margins, ratio_intervals, share_intervals


def check_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    """Refuse anything but a DataFrame that has rows, and these columns."""
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InvalidInput(f"expected a DataFrame with some rows, not {quoted(frame)}")
    for name in names:
        if name not in frame:
            raise InvalidInput(unknown("column", name, map(str, frame.columns)))


def _numbers(frame: pd.DataFrame, name: str) -> Array:
    if not pd.api.types.is_numeric_dtype(frame[name]):
        raise InvalidInput(f"the column {name} must hold numbers, not {frame[name].dtype}")
    return frame[name].to_numpy(float, na_value=np.nan)


def _observations(frame: pd.DataFrame) -> Array:
    return frame["deal"].to_numpy() if "deal" in frame else np.arange(len(frame))


def estimate(frame: pd.DataFrame, value: str, by: str | Sequence[str] = (), fewest: int = 2) -> pd.DataFrame:
    """Return the mean of a column with its 95% interval.

    If the frame has a column `deal`, all rows of one deal count as one observation, since they are not independent.

    Args:
        frame: The data.
        value: The column to average.
        by: The columns to group by.
        fewest: Groups with fewer rows are left out.

    Returns:
        For each group, the `mean`, `low`, `high` and the number of `rows`.
    """
    groups = [by] if isinstance(by, str) else list(by)
    check_columns(frame, [value, *groups])
    keys = [frame[name].to_numpy() for name in groups] or [np.full(len(frame), value)]
    own = pd.Series(_numbers(frame, value)).groupby([*keys, _observations(frame)]).agg(["sum", "count"])
    totals, counts = own["sum"], own["count"]
    parts = pd.concat([totals, counts, totals**2, totals * counts, counts**2, counts > 0], axis=1).astype(float)
    sums = parts.groupby(level=list(range(len(keys)))).sum()
    table = pd.DataFrame(ratio_intervals(sums.to_numpy().T).T, sums.index, ["mean", "low", "high"])
    if pd.api.types.is_bool_dtype(frame[value]):
        table = _widened_shares(table, sums.iloc[:, 5].to_numpy())
    table = table.assign(rows=sums.iloc[:, 1].astype(int)).rename_axis(groups or ["of"])
    table.attrs["is_share"] = pd.api.types.is_bool_dtype(frame[value])
    table.attrs["measure"] = f"share {value}" if table.attrs["is_share"] else f"mean {value}"
    return table[table.rows >= fewest]


def _widened_shares(table: pd.DataFrame, observations: Array) -> pd.DataFrame:
    """Student's t is too sure of a share near 0 or 1. One of none or of all gets the exact binomial bound."""
    shares, reach = table["mean"].to_numpy(), 1 - 0.025 ** (1 / np.maximum(observations, 1))
    variances = ((table.high.to_numpy() - shares) / margins(np.ones(len(table)), observations)) ** 2
    low, high = share_intervals(shares, np.nan_to_num(variances), observations)
    return table.assign(low=np.where(shares < 1, low, 1 - reach), high=np.where(shares > 0, high, reach))


def regression(frame: pd.DataFrame, value: str, terms: Sequence[str]) -> pd.DataFrame:
    """Fit a column to some others by least squares, with 95% intervals that are clustered by `deal`.

    Args:
        frame: The data.
        value: The column to explain.
        terms: The columns to explain it by. An intercept is added.

    Returns:
        A row for each of the `terms`. `mean` is its coefficient, which is what one more unit of it adds while the
        others stay as they are, and `low` and `high` are the ends of the interval.

    Raises:
        InvalidInput: A term is constant, or is a linear combination of the others.
    """
    check_columns(frame, [value, *terms])
    frame = frame.dropna(subset=[value, *terms])
    design = np.column_stack([*(_numbers(frame, term) for term in terms), np.ones(len(frame))])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InvalidInput("one of these terms is constant, or follows from the others")
    inverse, values = np.linalg.inv(design.T @ design), _numbers(frame, value)
    slopes = inverse @ design.T @ values
    pulls = pd.DataFrame(design @ inverse * (values - design @ slopes)[:, None]).groupby(_observations(frame)).sum()
    margin = margins((pulls.to_numpy() ** 2).sum(axis=0) * len(pulls), len(pulls))
    table = pd.DataFrame({"mean": slopes, "low": slopes - margin, "high": slopes + margin})
    table.attrs["measure"] = f"change in {value}"
    return table.iloc[:-1].set_axis(pd.Index(terms, name="term"))
