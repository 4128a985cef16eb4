"""Which two cards a Skat declarer should lay away, and for which game."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tricklab.agents.neural.evaluator import Evaluator
from tricklab.simulator import Deal, View
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.skat.position import SkatView
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of

from .trials import advised_first, best_first, figures, try_moves

_FIRST_CARDS, _SECOND_CARDS, _GAMES = 4, 3, 2


def is_to_discard(view: View) -> bool:
    """Tell whether a view is of a Skat declarer who has yet to lay a card away."""
    return isinstance(view, SkatView) and view.phase == "discard" and view.seat == view.declarer


def _plans(evaluator: Evaluator, deal: Deal, seat: int, moves: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield each of some moves, with the network's likeliest ways to go on to a declaration."""
    for move in moves:
        after = deal.copy()
        after.play(deal.game.move_words[move])
        if after.phase not in ("discard", "declare"):
            yield (move,)
            continue
        view = after.view(seat)
        likely = evaluator.policy(states_of(view))[0].tolist() or [view.game.move_code(x) for x in view.legal_moves]
        for rest in _plans(evaluator, after, seat, likely[: _GAMES if after.phase == "declare" else _SECOND_CARDS]):
            yield move, *rest


def rank_discards(
    evaluator: Evaluator, view: Any, drawn: list[Array], cards: Sequence[str], reach: float
) -> list[dict[str, Any]]:
    """Return a row for each promising pair with a game, the advised one first, as in the single `cards`."""
    firsts = [view.game.move_code(card) for card in cards[:_FIRST_CARDS]]
    tried = _plans(evaluator, deal_at(view.game, drawn[0], 0), view.seat, firsts)
    plans = np.array(list(dict.fromkeys((*sorted(plan[:-1], reverse=True), plan[-1]) for plan in tried)))
    found = try_moves(evaluator, drawn, plans)
    order = advised_first(found, best_first(found), 0, reach)  # the first plan goes on as the network would
    words = [[view.game.move_words[move] for move in plans[place]] for place in order]
    return [
        {"discard": " ".join([*view.laid_down, *laid]), "game": game} | row
        for (*laid, game), row in zip(words, figures(found, order, reach), strict=True)
    ]
