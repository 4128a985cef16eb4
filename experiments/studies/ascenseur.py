"""Studies of Ascenseur bets. The rules are the usual ones for four, unless a `game` is given."""

from typing import Any

import numpy as np
import pandas as pd

from tricklab.agents import Agent, one_card_odds
from tricklab.agents.neural.rollouts import results_of
from tricklab.simulator import Ascenseur
from tricklab.simulator.games.ascenseur.state import FIRST_BET
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.internals import states_of

from ..analysis.trials import judge_for
from .playing import by_seat, checked_game, self_play

_RANKS = "23456789TJQKA"


def ascenseur_seats(
    deals: int, game: Ascenseur | None = None, agent: str | Agent = "net", seed: int = 0, cards: int | None = None
) -> pd.DataFrame:
    """Let an agent play every seat of some Ascenseur rounds, and return a row for each seat of each round.

    The rules are the usual ones for four unless `game` is given. The rounds cycle through the hand sizes of a match
    unless `cards` fixes one. A row has the seat's `bet` and `tricks`, whether the bet was `made`, its `score`, and its
    `lead` over the mean of the others. `excess` is the sum of all bets less the number of tricks.
    """
    game = checked_game(game, Ascenseur, Ascenseur())
    batch = self_play(game, deals, agent, seed, cards)[0]
    sizes, bets, tricks, total = (
        states_of(batch)[name].astype(int) for name in ("cards", "bets", "tricks", "bet_total")
    )

    def columns(seat: int) -> dict[str, Any]:
        own = {"bet": bets[:, seat], "tricks": tricks[:, seat], "made": bets[:, seat] == tricks[:, seat]}
        return {"players": game.players, "cards": sizes, "excess": total - sizes, **own}

    return by_seat(batch, columns)


def one_card_table() -> pd.DataFrame:
    """Return the exact `chance` of taking the trick of a one-card Ascenseur round, before anybody has bet.

    There is a row for each number of `players` from 3 to 7, for whether one `leads`, and for each kind of card, given
    by `is_trump` and a `rank` from 2 to 14. `share` is how often one is dealt such a card. The turned card is taken to
    be the two, since its only effect is to take one trump out of the deck.
    """
    cards = [("S" + rank, 3) for rank in _RANKS] + [("H" + rank, 1) for rank in _RANKS[1:]]
    rows = [
        (players, seat == 0, card[0] == "H", _RANKS.index(card[1]) + 2, alike / 51, float(one_card_odds(view)))
        for players in range(3, 8)
        for seat in (0, 1)
        for card, alike in cards
        for view in [Ascenseur(players=players).view(seat, card, turned="H2")]
    ]
    return pd.DataFrame(rows, columns=["players", "leads", "is_trump", "rank", "share", "chance"])


def zero_bets(deals: int, game: Ascenseur | None = None, seed: int = 0, cards: int | None = None) -> pd.DataFrame:
    """Measure what a bet of 0 gains or loses, in Ascenseur rounds in which `net` plays every seat.

    Wherever 0 is one of the choices, the round is played out both after 0 and after the other bet that `net` likes
    best. Each such bet has a row, in which `gain` is the first score less the second, and `chosen` says whether `net`
    prefers 0. `game` and `cards` are as for `ascenseur_seats`.
    """
    game = checked_game(game, Ascenseur, Ascenseur())
    (_, rows, states), judge = self_play(game, deals, "net", seed, cards, "bet"), judge_for(game, belief="uniform")
    found = []
    for place, seat in enumerate(states["to_move"].tolist()):
        deal: Any = deal_at(game, states, place)
        moves = judge.policy(states_of(deal.view(seat)))[0]
        if FIRST_BET in moves and len(moves) > 1:
            both = np.array([FIRST_BET, moves[moves != FIRST_BET][0]])
            (zero, other), _ = results_of(judge.roll_out(states_of(deal), both)[0], seat)
            found.append((rows[place], seat, game.players, deal.cards, moves[0] == FIRST_BET, zero - other))
    return pd.DataFrame(found, columns=["deal", "seat", "players", "cards", "chosen", "gain"])
