"""Which two cards a Skat player should lay away, and for which game."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tricklab.simulator import Deal, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.skat.position import SkatView
from tricklab.simulator.games.skat.state import SKAT_SIZE
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of

from .trials import Judge, advised_first, best_first, figures, try_moves

_FIRST_CARDS, _SECOND_CARDS, _GAMES = 4, 3, 2


def is_to_discard(view: View) -> bool:
    """Tell whether a view is of a Skat player who is to discard, or in a Schieberamsch to pass cards on."""
    return isinstance(view, SkatView) and view.phase == "discard" and view.seat == view.seat_to_move


def _plans(judge: Judge, deal: Deal, seat: int, moves: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield each of some moves, with the network's likeliest ways to go on to a declaration."""
    for move in moves:
        after = deal.copy()
        after.play(deal.game.move_words[move])
        if after.phase not in ("discard", "declare"):
            yield (move,)
            continue
        view = after.view(seat)
        likely = judge.policy(states_of(view))[0].tolist() or [view.game.move_code(x) for x in view.legal_moves]
        for rest in _plans(judge, after, seat, likely[: _GAMES if after.phase == "declare" else _SECOND_CARDS]):
            yield move, *rest


def rank_discards(
    judge: Judge, view: Any, drawn: list[Array], cards: Sequence[str], reach: float
) -> list[dict[str, Any]]:
    """Return a row for each promising pair with a game, the advised one first, as in the single `cards`.

    In a Schieberamsch the game is None.
    """
    firsts = [view.game.move_code(card) for card in cards[:_FIRST_CARDS]]
    tried = _plans(judge, deal_at(view.game, drawn[0], 0), view.seat, firsts)
    owed = SKAT_SIZE - len(view.laid_down)
    plans = np.array(list(dict.fromkeys((*sorted(plan[:owed], reverse=True), *plan[owed:]) for plan in tried)))
    found = try_moves(judge, drawn, plans)
    order = advised_first(found, best_first(found), 0, reach)  # the first plan goes on as the network would
    words = [[view.game.move_words[move] for move in plans[place]] for place in order]
    return [
        {"discard": " ".join([*view.laid_down, *plan[:owed]]), "game": next(iter(plan[owed:]), None)} | row
        for plan, row in zip(words, figures(found, order, reach), strict=True)
    ]
