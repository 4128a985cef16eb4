"""Turns deals and views into the plain values that `drawing` takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..core.state import NOBODY
from ..drawing.page import Step, as_page
from ..drawing.scene import Scene, Seat, Trick
from ..drawing.table import draw_table
from .internals import narrator_of, state_of
from .moves import HIDDEN_WORD, legal_words

if TYPE_CHECKING:
    from .position import Deal, Position


def heading(position: Position) -> str:
    """Return a position's title, such as "Skat: deal 2 of 36, clubs, bid 18"."""
    deals = position.deal_number + position.deals_left
    in_match = f"deal {position.deal_number} of {deals}, " * (deals > 1)
    return f"{type(position.game).__name__}: {in_match}{narrator_of(position.game).headline(position)}"


def tricks_of(position: Position) -> list[Trick]:
    """Return all tricks so far, with the one in progress."""
    seats, history, on_table = position.game.seats, position.history, len(position.trick)
    played = history[len(history) - seats * sum(position.tricks) - on_table :]
    tricks = [dict(played[start : start + seats]) for start in range(0, len(played), seats)]
    winners = [
        *(next(iter(trick)) for trick in tricks[1:]),
        None if on_table else int(state_of(position).best_seat),
    ]
    return [Trick(*trick) for trick in zip(tricks, winners, strict=False)]


def _seat(position: Position, seat: int) -> Seat:
    narrator = narrator_of(position.game)
    held, note = narrator.about_seat(position, seat)
    seen: list[str | None] = [*narrator.sorted_cards(position, int(state_of(position).hands[seat]))]
    if position.deal_number + position.deals_left > 1:
        note = ", ".join(filter(None, [note, f"total {position.standings[seat]}"]))
    return Seat(narrator.seat_name(seat), seen + [None] * (held - len(seen)), note)


def scene_of(position: Position, names: Sequence[str] | None = None) -> Scene:
    """Return what a picture of a position shows. `names` are by seat, for the explanation of a finished deal."""
    narrator, state, moves = narrator_of(position.game), state_of(position), position.moves
    seats = [_seat(position, seat) for seat in range(position.game.seats)]
    viewer = None if state.viewer == NOBODY else int(state.viewer)
    unplayable: frozenset[str] = frozenset()
    if position.phase == "play" and viewer is not None and viewer == position.seat_to_move:
        unplayable = frozenset(filter(None, seats[viewer].cards)).difference(legal_words(position))
    is_scored = viewer is None and position.is_over
    return Scene(
        heading=heading(position),
        seats=seats,
        viewer=viewer,
        to_move=position.seat_to_move,
        unplayable=unplayable,
        tricks=tricks_of(position),
        aside=narrator.aside(position),
        calls=moves[: len(moves) - int(state.played).bit_count()],
        explanation=narrator.explanation(position, names or [seat.name for seat in seats]) if is_scored else [],
    )


def public_moves(deal: Deal) -> list[str]:
    """Return a deal's moves, with "??" for each that some seat has not seen."""
    told = zip(*(deal.view(seat).moves for seat in range(deal.game.seats)), strict=True)
    return [HIDDEN_WORD if HIDDEN_WORD in words else words[0] for words in told]


def public_scene(deal: Deal) -> Scene:
    """Return what a spectator may see: only the cards that every seat sees, so that none can learn from one."""
    scenes = [scene_of(deal.view(seat)) for seat in range(deal.game.seats)]
    first, seats = scenes[0], []
    for number, seat in enumerate(first.seats):
        is_open = all(scene.seats[number].cards == seat.cards for scene in scenes)
        seats.append(seat if is_open else seat._replace(cards=[None] * len(seat.cards)))
    aside = first.aside if all(scene.aside == first.aside for scene in scenes) else (first.aside[0], [])
    calls = public_moves(deal)[: len(first.calls)]
    return first._replace(seats=seats, viewer=None, unplayable=frozenset(), aside=aside, calls=calls)


def _stops(deal: Deal) -> dict[int, str]:
    """By the number of moves made."""
    seats, made = deal.game.seats, len(deal.moves)
    first_lead = made - seats * sum(deal.tricks) - len(deal.trick)
    stops = {first_lead: "Before the first lead" if made > first_lead else "After the last move"}
    stops |= {first_lead + seats * trick: f"Trick {trick}" for trick in range(1, sum(deal.tricks) + 1)}
    return dict(sorted(({made: "After the last move"} | stops | {0: "The cards as dealt"}).items()))


def page_of(deal: Deal, names: Sequence[str] | None, notes: Mapping[int, str]) -> str:
    """Return an HTML page that steps through a deal a trick at a time. `notes` are by the number of a move."""
    steps, told = [], 0
    for made, title in _stops(deal).items():
        picture = draw_table(scene_of(deal.before(made + 1), names), names, in_page=True, sums_up=False)
        steps.append(Step(title, picture, [note for number, note in sorted(notes.items()) if told < number <= made]))
        told = made
    if deal.is_over and any(deal.tricks):
        steps.append(Step("The whole deal", draw_table(scene_of(deal, names), names, in_page=True), []))
    return as_page(heading(deal), steps)
