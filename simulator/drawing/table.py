"""A position on a green cloth, with a row for each seat."""

from collections.abc import Sequence
from html import escape
from textwrap import shorten, wrap

from ..model.position import Deal, Position, View
from ..model.scenes import heading, seat_facts, tricks_of
from .faces import HEIGHT, WIDTH, as_svg, card_at, fan

_CLOTH, _GOLD, _PALE = "#1d5c3f", "#ffd866", "#cfe3d8"
_PAGE, _MARGIN, _TOP, _ROW, _LEFT = 860, 18, 62, HEIGHT + 12, 190
_TRICK = _PAGE - _MARGIN - WIDTH - 8
_LINE, _LINE_LENGTH = 20, 115


def _text(text: str, x: float, y: float, colour: str = _PALE, size: int = 13, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{colour}" font-size="{size}" {style}>{escape(text)}</text>'


def _caption(text: str, x: float) -> str:
    return _text(text, x + WIDTH / 2, _TOP - 9, size=12, style='text-anchor="middle"')


def _label(position: Position, seat: int, names: Sequence[str] | None) -> str:
    (name, _, note), y = seat_facts(position, seat), _TOP + _ROW * seat
    lines = [*([name] if names else []), *wrap(note, 24)]
    is_due = seat == position.seat_to_move
    title = (names[seat][:17] + "…" * (len(names[seat]) > 17)) if names else name
    top = _text(title, _MARGIN, y + 22, _GOLD if is_due else "#fff", 15, 'font-weight="700"')
    return top + "".join(_text(line, _MARGIN, y + 41 + 17 * place) for place, line in enumerate(lines[:3]))


def _hands_and_trick(position: Position) -> str:
    legal = position._legal_words() if position.phase == "play" and isinstance(position, View) else []
    parts = []
    for seat in range(position.game.seats):
        cards = seat_facts(position, seat)[1]
        dimmed = {card for card in cards if card and legal and seat == position.seat_to_move} - set(legal)
        parts.append(fan(cards, _LEFT, _TOP + _ROW * seat, _TRICK - _LEFT - 40, dimmed))
    for trick, winner in tricks_of(position)[-1:]:
        parts.append(_caption("trick" if winner is None else "last trick", _TRICK))
        for turn, (seat, card) in enumerate(trick.items()):
            parts.append(_played(card, _TRICK, seat, turn == 0, seat == winner))
    return "".join(parts)


def _played(card: str, x: float, seat: int, leads: bool, wins: bool) -> str:
    y = _TOP + _ROW * seat
    mark = f'<path d="M{x + 5:g} {y + 62}l11 7-11 7z" fill="{_CLOTH}"/>' * leads
    return card_at(card, x, y, outline=_GOLD if wins else None) + mark


def _all_tricks(position: Position) -> str:
    tricks, parts = tricks_of(position), []
    step = round(min(WIDTH + 6, (_PAGE - _MARGIN - _LEFT - WIDTH) / max(len(tricks) - 1, 1)), 1)
    for number, (cards, winner) in enumerate(tricks):
        x = _LEFT + step * number
        parts.append(_caption(str(number + 1), x if step > WIDTH else x - (WIDTH - step) / 2))
        parts += [_played(card, x, seat, turn == 0, seat == winner) for turn, (seat, card) in enumerate(cards.items())]
    return "".join(parts)


def _footnotes(position: Position, shows_all: bool, names: Sequence[str] | None) -> list[str]:
    calls = position.moves[: len(position.moves) - int(position._state.played).bit_count()]
    lines = [f"Before the play: {shorten(', '.join(calls), 200, placeholder=' …')}"] if calls else []
    if isinstance(position, Deal) and position.is_over:
        lines += position._explanation(names or [position.game._seat_name(seat) for seat in range(position.game.seats)])
    return lines + ["An arrow marks the lead of a trick, and gold its winner."] * shows_all


def draw_position(
    position: Position, names: Sequence[str] | None = None, *, in_page: bool = False, sums_up: bool = True
) -> str:
    """A finished deal is summed up trick by trick. `names` are by seat. A page defines the cards once for all."""
    seats, shows_all = position.game.seats, sums_up and position.is_over and any(position.tricks)
    parts = [_text(heading(position), _MARGIN, 29, "#fff", 17, 'font-weight="700"')]
    parts += [_label(position, seat, names) for seat in range(seats)]
    parts.append(_all_tricks(position) if shows_all else _hands_and_trick(position))
    y, (called, aside), left = _TOP + _ROW * seats, position._aside(), _MARGIN
    if aside:
        parts += [_text(called, _MARGIN, y + 22, "#fff", 15, 'font-weight="700"'), fan(aside, _LEFT, y, 2 * WIDTH + 4)]
        left = _LEFT + len(aside) * (WIDTH + 4) + 14
    room = _LINE_LENGTH * (_PAGE - left) // _PAGE
    lines = [line for note in _footnotes(position, shows_all, names) for line in wrap(note, room)]
    parts += [_text(line, left, y + 16 + _LINE * place) for place, line in enumerate(lines)]
    height = y + max(_ROW * bool(aside), _LINE * len(lines) + 4) + 6
    cloth = f'<rect width="{_PAGE}" height="{height}" rx="12" fill="{_CLOTH}"/>'
    return as_svg(cloth + "".join(parts), _PAGE, height, heading(position), has_definitions=not in_page)
