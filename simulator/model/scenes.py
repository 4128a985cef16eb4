"""What any picture of a position shows, in words: for text, SVG and pixels alike."""

from typing import NamedTuple

from .position import Position, View


class Trick(NamedTuple):
    cards: dict[int, str]  # by seat, from the lead on
    winner: int | None  # None while it is open


def heading(position: Position) -> str:
    deals = position.deal_number + position.deals_left
    in_match = f"deal {position.deal_number} of {deals}, " * (deals > 1)
    return f"{type(position.game).__name__}: {in_match}{position._headline()}"


def tricks_of(position: Position) -> list[Trick]:
    seats, history = position.game.seats, position.history
    played = history[len(history) - seats * sum(position.tricks) - len(position.trick) :]
    tricks = [dict(played[start : start + seats]) for start in range(0, len(played), seats)]
    winners = [*(next(iter(trick)) for trick in tricks[1:]), None if position.trick else int(position._state.best_seat)]
    return [Trick(*trick) for trick in zip(tricks, winners, strict=False)]


def shown_trick(position: Position) -> tuple[str, list[tuple[int, str]]]:
    """The trick in progress, or else the last one: what to call it, and its seats and cards."""
    tricks = tricks_of(position)
    return "trick" if position.trick else "last trick", list(tricks[-1].cards.items()) if tricks else []


def seat_facts(position: Position, seat: int) -> tuple[str, list[str | None], str]:
    """A seat's name, its sorted cards with None for each unseen one, and what it has said and taken."""
    held, note = position._about_seat(seat)
    seen: list[str | None] = [*position._sorted(int(position._state.hands[seat]))]
    if position.deal_number + position.deals_left > 1:
        note = ", ".join(filter(None, [note, f"total {position.standings[seat]}"]))
    is_viewer = isinstance(position, View) and seat == position.seat
    return position.game._seat_name(seat) + " (you)" * is_viewer, seen + [None] * (held - len(seen)), note
