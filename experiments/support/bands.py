"""Intervals in plots, drawn so that several can be told apart where they overlap."""

from typing import Any

from matplotlib.axes import Axes

_DASHES = ("--", ":", "-.")


def draw_band(axes: Axes, across: Any, low: Any, high: Any, series: int) -> None:
    """Draw an interval as a faint area in the colour of a numbered series, between edges of its own dashes."""
    axes.fill_between(across, low, high, color=f"C{series}", alpha=0.08, linewidth=0)
    for edge in (low, high):
        axes.plot(across, edge, _DASHES[series % len(_DASHES)], color=f"C{series}", linewidth=0.8)
