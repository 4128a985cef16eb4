"""How a game describes its families of players: the strangers against which beliefs and bots are trained and rated."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.rng import root_key

SETS = TRAINING, VALIDATION, TEST = "training", "validation", "test"

# Who makes a family's moves. Any other `player` is the name of a network.
BOOK, SAMPLER, SOLVER = "book", "sampler", "solver"

# How a book player values a hand: as the heuristic does, by likely tricks, by points for high cards, or by losers.
FITTED, TRICKS, POINTS, LOSERS = 0.0, 1.0, 2.0, 3.0


class Habits(NamedTuple):
    """What sets one player apart from another of the same kind. docs/reference/strangers.md explains each."""

    school: float = FITTED
    by_the_book: float = 0.0  # at 1 it plays its cards by book rules, and at 0 as the heuristic does
    boldness: float = 0.0  # what it adds to a hand's worth, in tricks
    bluffs: float = 0.0  # the share of hands on which its bid or bet says nothing true
    jumps: float = 0.0  # the share of hands on which it names its limit at once
    thrift: float = 0.5  # how much it likes to lay points away, or to bet nothing
    eagerness: float = 0.5  # how soon it takes its tricks
    trump_leads: float = 0.0
    short_leads: float = 0.5
    signals: float = 0.0  # 1 or -1 for the usual or the reverse ones
    spite: float = 0.0  # with a lost bet, how often it plays against the others' bets
    forgetting: float = 0.0
    slips: float = 0.0  # the share of its cards that are random
    temperature: float = 0.0  # a network's
    worlds: float = 8.0  # that it samples for a move


RANGES = dict.fromkeys(Habits._fields, (0.0, 1.0)) | {
    "school": (FITTED, LOSERS),
    "boldness": (-10.0, 10.0),
    "signals": (-1.0, 1.0),
    "temperature": (0.0, 1000.0),
    "worlds": (1.0, 1000.0),
}


class Family(NamedTuple):
    """Players of one kind. Each habit is a number, or a range from which every member draws its own."""

    set: str
    about: str
    player: str
    habits: Mapping[str, float | tuple[float, float]]
    share: float = (
        1.0  # of the seats in the games that a bot or a belief learns from, in relation to the other families
    )

    def habits_of(self, name: str, member: int) -> Habits:
        """Return a member's habits. Member 0 stands in the middle of every range."""
        rng = np.random.default_rng(root_key(member, f"family {name}") % 2**64)
        shares = dict(zip(Habits._fields, rng.random(len(Habits._fields)), strict=True))
        ranges = {habit: x if isinstance(x, tuple) else (x, x) for habit, x in self.habits.items()}
        return Habits(
            **{
                habit: float(low + (shares[habit] if member else 0.5) * (high - low))
                for habit, (low, high) in ranges.items()
            }
        )


_STYLES = {"by_the_book": 1, "thrift": (0, 1), "eagerness": (0, 1), "trump_leads": (0, 0.6), "short_leads": (0, 1)}
_MOODS = {"boldness": (-0.5, 0.5)}


def book_habits(school: float, **habits: float | tuple[float, float]) -> dict[str, float | tuple[float, float]]:
    """Return the habits of a family that plays by the book, and whose members have all manner of styles."""
    return {"school": school, **_STYLES, **_MOODS, **habits}  # type: ignore[dict-item]


COMMON_FAMILIES = {
    "counter": Family(TRAINING, "counts its likely tricks, and plays by book rules", BOOK, book_habits(TRICKS)),
    "bold": Family(
        TRAINING, "overbids, and plays as the heuristic does", BOOK, {"boldness": (0.4, 1.2), "jumps": (0, 0.3)}
    ),
    "cautious": Family(
        TRAINING, "underbids, and plays by book rules", BOOK, book_habits(TRICKS, boldness=(-1.2, -0.4))
    ),
    "bluffer": Family(
        TRAINING, "often bids what it doesn't hold", BOOK, _MOODS | {"bluffs": (0.15, 0.5), "jumps": (0, 1)}
    ),
    "forgetful": Family(
        TRAINING, "forgets cards, and sometimes plays any", BOOK, _MOODS | {"forgetting": (0.3, 1), "slips": (0, 0.25)}
    ),
    "sampler": Family(TRAINING, "Monte Carlo in a few sampled deals", SAMPLER, {"worlds": (4, 12)}, 0.3),
    "ppo": Family(TRAINING, "a small network from PPO", "ppo", _MOODS | {"temperature": (0, 1)}),
    "expert": Family(TRAINING, "the network net@2 in various moods", "net@2", _MOODS | {"temperature": (0, 1.5)}, 1.5),
    "pointer": Family(VALIDATION, "counts points for high cards, and plays by book rules", BOOK, book_habits(POINTS)),
    "gambler": Family(
        VALIDATION,
        "overbids by its points, and plays as the heuristic does with some slips",
        BOOK,
        {"school": POINTS, "boldness": (0.2, 0.9), "bluffs": (0, 0.1), "jumps": (0.2, 0.8), "slips": (0, 0.1)},
    ),
    "novice": Family(
        VALIDATION,
        "grabs its tricks at once, and remembers little",
        BOOK,
        book_habits(POINTS, eagerness=1, boldness=(-0.8, 0), forgetting=(0.6, 1), slips=(0.05, 0.15)),
    ),
    "dmc": Family(VALIDATION, "a small network from Deep Monte Carlo", "dmc", {}),
    "loser-counter": Family(TEST, "counts its losers, and plays by book rules", BOOK, book_habits(LOSERS, signals=-1)),
    "solver": Family(
        TEST, "plays the card that most solved deals vote for", SOLVER, _MOODS | {"school": LOSERS, "worlds": (3, 7)}
    ),
    "imitator": Family(TEST, "a small network that has imitated mc", "imitation", _MOODS | {"temperature": (0, 0.5)}),
    "dreamer": Family(TEST, "that network, forgetting and misjudging", "imitation", {"forgetting": (0.05, 0.15)}),
}
"""The families that any game with a `book_move` and those networks can have. Their sets must never change."""
