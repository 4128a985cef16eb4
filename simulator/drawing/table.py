"""A position on a green cloth, with a row for each seat."""

from collections.abc import Sequence
from html import escape
from textwrap import shorten, wrap

from .faces import HEIGHT, WIDTH, as_svg, card_at, fan
from .scene import Scene

_CLOTH, _GOLD, _PALE = "#1d5c3f", "#ffd866", "#cfe3d8"
_PAGE, _MARGIN, _TOP, _ROW, _LEFT = 860, 18, 62, HEIGHT + 12, 190
_TRICK = _PAGE - _MARGIN - WIDTH - 8
_LINE, _LINE_LENGTH = 20, 115


def _text(text: str, x: float, y: float, colour: str = _PALE, size: int = 13, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{colour}" font-size="{size}" {style}>{escape(text)}</text>'


def _caption(text: str, x: float) -> str:
    return _text(text, x + WIDTH / 2, _TOP - 9, size=12, style='text-anchor="middle"')


def _label(scene: Scene, seat: int, names: Sequence[str] | None) -> str:
    name, y = scene.title_of(seat), _TOP + _ROW * seat
    lines = [*([name] if names else []), *wrap(scene.seats[seat].note, 24)]
    title = (names[seat][:17] + "…" * (len(names[seat]) > 17)) if names else name
    top = _text(title, _MARGIN, y + 22, _GOLD if seat == scene.to_move else "#fff", 15, 'font-weight="700"')
    return top + "".join(_text(line, _MARGIN, y + 41 + 17 * place) for place, line in enumerate(lines[:3]))


def _hands_and_trick(scene: Scene) -> str:
    parts = [
        fan(seat.cards, _LEFT, _TOP + _ROW * number, _TRICK - _LEFT - 40, scene.unplayable)
        for number, seat in enumerate(scene.seats)
    ]
    for trick, winner in scene.tricks[-1:]:
        parts.append(_caption(scene.latest_trick[0], _TRICK))
        for turn, (seat, card) in enumerate(trick.items()):
            parts.append(_played(card, _TRICK, seat, turn == 0, seat == winner))
    return "".join(parts)


def _played(card: str, x: float, seat: int, leads: bool, wins: bool) -> str:
    y = _TOP + _ROW * seat
    mark = f'<path d="M{x + 5:g} {y + 62}l11 7-11 7z" fill="{_CLOTH}"/>' * leads
    return card_at(card, x, y, outline=_GOLD if wins else None) + mark


def _all_tricks(scene: Scene) -> str:
    tricks, parts = scene.tricks, []
    step = round(min(WIDTH + 6, (_PAGE - _MARGIN - _LEFT - WIDTH) / max(len(tricks) - 1, 1)), 1)
    for number, (cards, winner) in enumerate(tricks):
        x = _LEFT + step * number
        parts.append(_caption(str(number + 1), x if step > WIDTH else x - (WIDTH - step) / 2))
        parts += [_played(card, x, seat, turn == 0, seat == winner) for turn, (seat, card) in enumerate(cards.items())]
    return "".join(parts)


def _footnotes(scene: Scene, shows_all: bool) -> list[str]:
    calls = [f"Before the play: {shorten(', '.join(scene.calls), 200, placeholder=' …')}"] if scene.calls else []
    return calls + scene.explanation + ["An arrow marks the lead of a trick, and gold its winner."] * shows_all


def draw_table(scene: Scene, names: Sequence[str] | None = None, *, in_page: bool = False, sums_up: bool = True) -> str:
    """Return an SVG picture of a position. `names` are by seat.

    With `sums_up`, a finished deal is shown trick by trick. `in_page` leaves the cards' definitions to the page.
    """
    seats, shows_all = len(scene.seats), sums_up and scene.to_move is None and bool(scene.tricks)
    parts = [_text(scene.heading, _MARGIN, 29, "#fff", 17, 'font-weight="700"')]
    parts += [_label(scene, seat, names) for seat in range(seats)]
    parts.append(_all_tricks(scene) if shows_all else _hands_and_trick(scene))
    y, (called, aside), left = _TOP + _ROW * seats, scene.aside, _MARGIN
    if aside:
        parts += [_text(called, _MARGIN, y + 22, "#fff", 15, 'font-weight="700"'), fan(aside, _LEFT, y, 2 * WIDTH + 4)]
        left = _LEFT + len(aside) * (WIDTH + 4) + 14
    room = _LINE_LENGTH * (_PAGE - left) // _PAGE
    lines = [line for note in _footnotes(scene, shows_all) for line in wrap(note, room)]
    parts += [_text(line, left, y + 16 + _LINE * place) for place, line in enumerate(lines)]
    height = y + max(_ROW * bool(aside), _LINE * len(lines) + 4) + 6
    cloth = f'<rect width="{_PAGE}" height="{height}" rx="12" fill="{_CLOTH}"/>'
    return as_svg(cloth + "".join(parts), _PAGE, height, scene.heading, has_definitions=not in_page)
