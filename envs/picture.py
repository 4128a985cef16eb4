"""Draws a view: its seat at the bottom, the others clockwise round the table."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.drawing.scene import Scene

_WIDTH, _HEIGHT = 960, 640  # in pixels, which are also the axes' units
_CENTRE = np.array([480, 320])
_TO_HANDS, _TO_TRICK = np.array([355, 215]), np.array([115, 82])
_CARD = np.array([44, 62])
_FELT, _BACK, _GOLD, _DIMMED = "#1d5c3f", "#34508c", "#ffd866", "#b9c0bb"
_SUITS = {"C": ("♣", "#111111"), "S": ("♠", "#111111"), "H": ("♥", "#c8102e"), "D": ("♦", "#c8102e")}


def _write(axes: Axes, x: float, y: float, text: str, colour: str = "white", size: int = 11, **style: Any) -> None:
    axes.text(x, y, text, color=colour, size=size, ha="center", va="center", **{"zorder": 100, **style})


def _fan(axes: Axes, centre: Array, cards: Sequence[str | None], width: int, dimmed: Collection[str] = ()) -> None:
    step = min(_CARD[0] + 4 if any(cards) else 12, (width - _CARD[0]) / max(len(cards) - 1, 1))
    for place, card in enumerate(cards):
        x, y = centre - _CARD / 2 + (step * (place - (len(cards) - 1) / 2), 0)
        face, edge = (_BACK, "white") if card is None else (_DIMMED if card in dimmed else "white", "#333333")
        style: Any = {"facecolor": face, "edgecolor": edge, "linewidth": 0.8, "zorder": 2 * place}
        axes.add_patch(FancyBboxPatch((x, y), _CARD[0], _CARD[1], boxstyle="round,pad=0,rounding_size=5", **style))
        if card is not None:
            (sign, ink), middle = _SUITS[card[0]], x + min(step, _CARD[0]) / 2
            size = 14 if step > 25 else 9
            _write(axes, middle, y + 45, card[1].replace("T", "10"), ink, size, weight="bold", zorder=2 * place + 1)
            _write(axes, middle, y + 20, sign, ink, size + 4, zorder=2 * place + 1)


def _draw_table(axes: Axes, scene: Scene) -> None:
    _write(axes, _CENTRE[0], _HEIGHT - 18, scene.heading, size=13, weight="bold")
    called, trick = scene.latest_trick
    for seat, (_, cards, note) in enumerate(scene.seats):
        angle = 2 * np.pi * (seat - (scene.viewer or 0)) / len(scene.seats)
        direction = -np.array([np.sin(angle), np.cos(angle)])
        centre, colour = _CENTRE + _TO_HANDS * direction, _GOLD if seat == scene.to_move else "white"
        _fan(axes, centre, cards, 860 if seat == scene.viewer else 220, scene.unplayable)
        _write(axes, centre[0], centre[1] - 45, scene.title_of(seat), colour, weight="bold")
        _write(axes, centre[0], centre[1] - 63, note, size=9)
        played = [trick[seat]] if seat in trick else []
        _fan(axes, _CENTRE + _TO_TRICK * direction, played, 100, played if called != "trick" else ())
    if trick and called != "trick":
        _write(axes, _CENTRE[0], _CENTRE[1], called, size=9)


def draw(scene: Scene | None) -> Array:
    """Return RGB bytes by [row, column, channel]. None, for a player who sits out, is an empty table."""
    figure = Figure((_WIDTH / 100, _HEIGHT / 100), dpi=100, facecolor=_FELT)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(0, _HEIGHT))
    axes.set_axis_off()
    if scene is not None:
        _draw_table(axes, scene)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :, :3].copy()
