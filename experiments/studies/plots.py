"""Plots of estimates. They need no pyplot, and a notebook shows them as small pictures."""

import io
from collections.abc import Mapping
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from PIL import Image

from ..support.bands import draw_band
from ..tournaments.ratings import margins
from .estimates import check_columns

_PANEL, _MOST_LABELS_ACROSS = 4.4, 30  # inches, and letters


class _Plot(Figure):
    def _repr_png_(self) -> bytes:
        drawn, packed = io.BytesIO(), io.BytesIO()
        self.savefig(drawn, format="png", dpi=90, facecolor="white")
        Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE).save(packed, "png", optimize=True)
        return packed.getvalue()


def _plain(text: object) -> str:
    return str(text).replace("$", r"\$")  # or matplotlib would read it as a formula


def _in_words(value: object) -> str:
    """Return a column's name or one of its values as a reader would say it."""
    return {"True": "yes", "False": "no"}.get(str(value), _plain(value).replace("_", " "))


def _style(axes: Axes, title: str) -> None:
    axes.set_title(_plain(title), loc="left", fontsize=10.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def _labels(table: pd.DataFrame) -> "pd.Index[str]":
    return table.index.get_level_values(0).unique().astype(str)


def _lies_down(table: pd.DataFrame) -> bool:
    lengths = _labels(table).str.len().to_numpy()
    return bool(lengths.max() > 3 and lengths.sum() > _MOST_LABELS_ACROSS)


def _height(table: pd.DataFrame) -> float:
    legend = 0.5 * (table.index.nlevels > 1)
    return max(3.2, 0.9 + 0.22 * len(_labels(table)) * _lies_down(table)) + legend


def _draw(axes: Axes, table: pd.DataFrame) -> None:
    labels, lies_down = _labels(table), _lies_down(table)
    series = list(table.groupby(level=1)) if table.index.nlevels > 1 else [("", table)]
    is_ordered = pd.api.types.is_numeric_dtype(table.index.get_level_values(0))
    for number, (name, rows) in enumerate(series):
        shift = 0.06 * (number - len(series) / 2 + 0.5)  # keeps the bars of the series apart
        places = labels.get_indexer(rows.index.get_level_values(0).astype(str)) + shift
        errors = np.abs([rows["mean"] - rows.low, rows.high - rows["mean"]])
        style = {"fmt": "o-" if is_ordered else "o", "markersize": 4, "linewidth": 1.2, "label": _in_words(name)}
        if lies_down:
            axes.errorbar(rows["mean"], places, xerr=errors, **style)  # type: ignore[arg-type]
        else:
            axes.errorbar(places, rows["mean"], yerr=errors, **style)  # type: ignore[arg-type]
    groups, values = (axes.yaxis, axes.xaxis) if lies_down else (axes.xaxis, axes.yaxis)
    groups.set_ticks(range(len(labels)), [_in_words(label) for label in labels])
    groups.set_inverted(lies_down)
    if not lies_down:
        groups.set_label_text(_in_words(table.index.names[0] or ""))
    values.set_label_text(_in_words(f"{table.attrs.get('measure', 'mean')} (95% interval)"))
    if table.attrs.get("is_share"):
        values.set_major_formatter(PercentFormatter(1))
    elif table.low.min() < 0 < table.high.max():
        (axes.axvline if lies_down else axes.axhline)(0, color="grey", linewidth=0.8)
    if len(series) > 1:
        below = {"bbox_to_anchor": (0.5, -0.2), "ncols": 5, "columnspacing": 0.8}
        axes.legend(title=_in_words(table.index.names[1] or ""), loc="upper center", frameon=False, fontsize=9, **below)


def plot_estimates(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Return a figure with a panel for each entry of `panels`, which maps titles to tables of estimates.

    The tables come from `estimate` or `regression`. The first level of a table's index goes along an axis, and a second
    level picks the colour.
    """
    for table in panels.values():
        check_columns(table, ["mean", "low", "high"])
    height = max(map(_height, panels.values()), default=1)
    figure = _Plot((max(_PANEL * len(panels), 6), height), layout="constrained")
    for place, (title, table) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        _draw(axes, table)
        _style(axes, title)
    return figure


def _over_runs(rows: pd.DataFrame) -> pd.DataFrame:
    """Return one run's curve as it is. Of several, return the mean with its interval, as far as all have got."""
    apart = rows.seed if "seed" in rows else (rows.deals.diff() <= 0).cumsum()
    runs = [run.sort_values("deals") for _, run in rows.groupby(apart.to_numpy())]
    if len(runs) == 1:
        return runs[0]
    end = min(run.deals.max() for run in runs)
    deals = np.linspace(min(max(run.deals.min() for run in runs), end), end, min(map(len, runs)))
    leads = np.array([np.interp(deals, run.deals, run.lead) for run in runs])
    lead, margin = leads.mean(axis=0), margins(leads.var(axis=0, ddof=1), len(runs))
    return pd.DataFrame({"deals": deals, "lead": lead, "low": lead - margin, "high": lead + margin})


def plot_curve(curve: pd.DataFrame, marks: pd.DataFrame | None = None) -> Figure:
    """Return a figure of the learning curve that `train` gives, or of several that `pandas.concat` has joined.

    Several runs are drawn as their mean, with a band for its 95% interval over the runs. A column `seed` tells the runs
    apart. Without it, a new run begins wherever the count of `deals` starts again. If there is a column `run`, each of
    its values gets a line of its own. `marks` is a table from `estimate`, whose rows are drawn as horizontal lines for
    comparison.
    """
    check_columns(curve, ["deals", "rival", "lead", "low", "high"])
    figure = _Plot((7, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel="deals of training", ylabel="lead in points a deal")
    lines = (curve if "run" in curve else curve.assign(run="the run")).groupby(["run", "rival"], sort=False)
    for number, ((run, rival), runs) in enumerate(lines):
        rows = _over_runs(runs)
        label = "the mean" if len(rows) < len(runs) and "run" not in curve else _plain(run)
        axes.plot(
            rows.deals,
            rows.lead,
            "o-",
            color=f"C{number}",
            markersize=4,
            label=fill(f"{label}, over {_plain(rival)}", 32),
        )
        draw_band(axes, rows.deals, rows.low, rows.high, number)
    for number, (name, mark) in enumerate(() if marks is None else marks.iterrows(), len(lines)):
        ends = [curve.deals.min(), curve.deals.max()]
        axes.plot(ends, [mark["mean"]] * 2, color=f"C{number}", linewidth=1, label=_plain(name))
        draw_band(axes, ends, [mark.low] * 2, [mark.high] * 2, number)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.legend(frameon=False, loc="outside right center")
    _style(axes, "Lead in points a deal, with 95% intervals")
    return figure
