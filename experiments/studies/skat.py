"""Studies of Skat hands. The rules are the official ones with Seeger-Fabian scoring, unless a `game` is given."""

from typing import Any

import numpy as np
import pandas as pd

from tricklab.agents import Agent, solver
from tricklab.agents.games.skat.valuation import holes
from tricklab.agents.neural.rollouts import results_of
from tricklab.simulator import Skat
from tricklab.simulator.compiled.bits import set_of
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.skat.cards import ACES, ALL_CARDS, CLUBS, DECK, JACKS, NULL, SUIT_OF, TRUMPS
from tricklab.simulator.games.skat.moves import DECLARATION_MOVE, FIRST_DECLARATION, HAND, PICKUP
from tricklab.simulator.games.skat.state import HAND_SIZE
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.game import checked_seed
from tricklab.simulator.model.internals import states_of, statistics_of
from tricklab.simulator.model.moves import play_all

from ..analysis.trials import judge_for
from .playing import by_seat, checked_deals, checked_game, self_play

_USUAL = Skat(scoring="seeger")
_WORLDS = 8
_NULL_RANKS = np.array(["789TJQKA".index(name[1]) for name in DECK.names])
_AUCTIONS = (["pass", "pass", "18"], ["18", "pass", "pass"], ["pass", "18", "pass"])


def _holding(hands: Array) -> dict[str, Any]:
    """`trumps` counts the jacks and the longest suit."""
    jacks, aces, *suits = (np.bitwise_count(hands & cards).astype(int) for cards in (JACKS, ACES, *TRUMPS[: CLUBS + 1]))
    return {"jacks": jacks, "trumps": np.max(suits, axis=0), "aces": aces}


def skat_seats(deals: int, game: Skat | None = None, agent: str | Agent = "net", seed: int = 0) -> pd.DataFrame:
    """Let an agent play every seat of some Skat deals, and return a row for each seat of each deal.

    The rules are the official ones with Seeger-Fabian scoring unless `game` is given. A row has the `jacks`, `aces` and
    `trumps` that the seat was dealt, where `trumps` counts the jacks and the longest suit. It also says whether the
    seat `declares`, which `game` was played, and the seat's `score` and its `lead` over the mean of the others.
    """
    game = checked_game(game, Skat, _USUAL)
    batch = self_play(game, deals, agent, seed)[0]
    facts = statistics_of(game).facts(states_of(batch))
    played = {
        "game": np.array(statistics_of(game).fact_labels["game"])[facts["game"]],
        "bid": facts["bid"],
        "hand": facts["hand"],
    }

    def columns(seat: int) -> dict[str, Any]:
        own = {"declares": facts["declarer"] == seat, **played, "declarer_won": facts["won"]}
        return _holding(states_of(batch)["dealt"][:, seat]) | own

    return by_seat(batch, columns)


def hand_or_pickup(deals: int, game: Skat | None = None, seed: int = 0) -> pd.DataFrame:
    """Measure what a hand game gains over taking the skat, in Skat deals in which `net` plays every seat.

    Each declarer's deal is played out both ways, and has a row in which `gain` is the hand game's result less the
    other's. `chosen` says whether `net` prefers a hand game. If it does, that is the `hand_game` that is tried.
    Otherwise it is the one without announcements that does best in a few sampled deals. `game` is as for `skat_seats`.
    """
    game = checked_game(game, Skat, _USUAL)
    _, rows, states = self_play(game, deals, "net", seed, phase="pickup")
    judge, found = judge_for(game, belief="uniform"), []
    plain = [move for (_, terms), move in DECLARATION_MOVE.items() if terms == HAND]
    for place, seat in enumerate(states["to_move"].tolist()):
        deal: Any = deal_at(game, states, place)
        view = states_of(deal.view(seat))
        moves = judge.policy(view)[0]
        from_hand = moves[0]
        if from_hand < FIRST_DECLARATION:  # its ranking of games that it never plays would be no guide
            games, worlds = moves[np.isin(moves, plain)], judge.worlds(deal.view(seat), place, _WORLDS)
            from_hand = games[judge.roll_out(worlds, games)[1].sum(axis=1).argmax()]
        (kept, taken), _ = results_of(judge.roll_out(states_of(deal), np.array([from_hand, PICKUP]))[0], seat)
        found.append((seat, deal.bid, game.move_words[from_hand], moves[0] == from_hand, kept - taken))
    frame = pd.DataFrame(found, columns=["seat", "bid", "hand_game", "chosen", "gain"])
    return pd.DataFrame({"deal": rows, **_holding(states["dealt"][np.arange(len(rows)), frame.seat])}).join(frame)


def null_hands(deals: int, seed: int = 0) -> pd.DataFrame:
    """Deal hands of mostly low cards, let `net` play each as a null hand game, and return a row for each.

    `won` says whether `net` won the game, and `holds` whether it can be won against perfect defence with open cards. A
    suit is *safe* if each of the declarer's cards in it has no more of the others' cards below it than of the
    declarer's own. `unsafe_suits` counts the suits that are not safe, and `holes` adds up by how much their cards miss
    that condition.
    """
    rng, judge, found = np.random.default_rng(checked_seed(seed)), judge_for(_USUAL, belief="uniform"), []
    for number in range(checked_deals(deals)):
        order = np.argsort(_NULL_RANKS + rng.uniform(1, 3) * rng.standard_normal(len(_NULL_RANKS)))
        hand, rest, seat = set_of(order[:HAND_SIZE].tolist()), rng.permutation(order[HAND_SIZE:]).tolist(), number % 3
        hands = [DECK.text(set_of(rest[start : start + HAND_SIZE])) for start in (0, HAND_SIZE)]
        deal = _USUAL.deal(hands=[*hands[:seat], DECK.text(hand), *hands[seat:]])
        play_all(deal, [*_AUCTIONS[seat], "null hand"])
        gaps = [int(holes(hand & int(suit), ALL_CARDS & ~hand)) for suit in np.unique(SUIT_OF[NULL])]
        _, (won,) = results_of(judge.roll_out(states_of(deal), np.array([-1]))[0], seat)
        found.append((number, seat, DECK.text(hand), np.count_nonzero(gaps), sum(gaps), bool(won), solver.wins(deal)))
    return pd.DataFrame(found, columns=["deal", "seat", "cards", "unsafe_suits", "holes", "won", "holds"])
