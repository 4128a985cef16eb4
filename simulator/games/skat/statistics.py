"""What a Skat player asks about many deals: who declared what, and how it went."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...compiled.jit import implements, inner, kernel
from ...compiled.struct import Array
from ...core.contract import outcome, situation
from ...core.generic import lead_over_table
from ...core.state import NOBODY
from ...model.statistics import Facts, Statistics
from .cards import CLUBS, GRAND, KIND_NAMES, NULL, RAMSCH, REVOLUTION, SAXON
from .declarations import declarations_in_use
from .moves import HAND
from .scoring import card_points, declarer_score
from .state import SEAT_NAMES, SkatState

GAME_NAMES = (*KIND_NAMES, "passed")
_PASSED = len(KIND_NAMES)
_FACTS = ("game", "declarer", "bid", "hand", "kontras", "points", "tricks", "won")
_GROUPS = {"suit": (0, CLUBS), "grand": (GRAND, GRAND), "null": (NULL, REVOLUTION), "saxon": (SAXON, SAXON)}
GROUP_NAMES = {
    "seat": SEAT_NAMES,
    "role": ("declarer", "defender", "neither"),
    "kind": (*(f"{group} {verb}" for group in _GROUPS for verb in ("declared", "defended")), "ramsch", "passed"),
}
_FIRST_GROUP = np.array([0, 0, 0, 0, 2, 6, 4, 4, 8, 9])  # of the kinds above, for each of the GAME_NAMES


@implements(situation, SkatState)
@inner
def _situation(state: SkatState, seat: int) -> int:
    return 2 * max(state.kind, 0) + (seat == state.declarer)


@implements(outcome, SkatState)
@inner
def _outcome(state: SkatState, seat: int) -> int:
    lead = lead_over_table(state, seat) if seat < state.seats else 0.0
    return (lead > 0) - (lead < 0)


@kernel
def _write_facts(states: Array, columns: Array) -> None:
    game, declarer, bid, hand = columns[0], columns[1], columns[2], columns[3]
    kontras, points, tricks, won = columns[4], columns[5], columns[6], columns[7]
    for row in range(len(states)):
        state = states[row]
        game[row], declarer[row] = state.kind if state.kind >= 0 else _PASSED, state.declarer
        if state.declarer != NOBODY:
            bid[row], hand[row], kontras[row] = state.bid, state.terms & HAND, state.kontras
            points[row], tricks[row] = card_points(state, state.declarer), state.tricks[state.declarer]
            won[row] = declarer_score(state) > 0


class SkatStatistics(Statistics):
    """Contracts, their results, and the seats' roles."""

    fact_labels: ClassVar = {"game": GAME_NAMES}

    def facts(self, states: Array) -> dict[str, Array]:
        columns = np.zeros((len(_FACTS), len(states)), np.int16)
        _write_facts(states, columns)
        named = dict(zip(_FACTS, columns, strict=True))
        queue = {"queue": states["queue"].copy()} if self.game.bock else {}
        return named | {"hand": named["hand"] > 0, "won": named["won"] > 0} | queue

    def tally(self, facts: Facts) -> dict[str, Array]:
        game, won = facts["game"], facts["won"]
        declared = facts["declarer"] == np.arange(3)[:, None]
        counts = {"passed": game == _PASSED, "ramsch": game == RAMSCH, "declared": declared, "won": declared & won}
        for group, (first, last) in _GROUPS.items():
            counts[group] = declared & ((first <= game) & (game <= last))
            counts[f"{group}_won"] = counts[group] & won
        return counts | {"hand": declared & facts["hand"], "hand_won": declared & (facts["hand"] & won)}

    def style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        shares = {"passed": (counts["passed"], counts["deals"])}
        if self.game.ramsch or self.game.bock_ramsch:
            shares["ramsch"] = counts["ramsch"], counts["deals"]
        shares |= {"declared": (counts["declared"], counts["deals"]), "won": (counts["won"], counts["declared"])}
        for group in ("suit", "grand", "null", *["saxon"] * self.game.saxon_spitze, "hand"):
            shares[group] = counts[group], counts["declared"]
            shares[f"{group}_won"] = counts[f"{group}_won"], counts[group]
        return shares

    def groups(self, facts: Facts) -> dict[str, Array]:
        seats, has_declarer = np.arange(3)[:, None], facts["declarer"] != NOBODY
        defends = has_declarer & (facts["declarer"] != seats)
        return {
            "seat": seats,
            "role": np.where(has_declarer, defends, 2),
            "kind": _FIRST_GROUP[facts["game"]] + defends,
        }

    @property
    def situations(self) -> dict[int, dict[str, tuple[str, ...]]]:
        kinds = {kind for kind, _ in declarations_in_use(self.game)}
        found: dict[int, dict[str, tuple[str, ...]]] = {
            2 * kind + declares: {"kind": (group, KIND_NAMES[kind]), "role": (role,)}
            for group, (first, last) in _GROUPS.items()
            for kind in sorted(kinds & set(range(first, last + 1)))
            for declares, role in enumerate(("defender", "declarer"))
        }
        return found | ({2 * RAMSCH: {"kind": ("ramsch",), "role": ()}} if self.game.ramsch else {})

    @property
    def role_names(self) -> Sequence[str]:
        return "bidder", "declarer", "defender", "ramsch"

    def roles(self, views: Array) -> Array:
        undeclared = np.where(views["kind"] == RAMSCH, 3, 0)
        return np.where(views["declarer"] < 0, undeclared, 1 + (views["viewer"] != views["declarer"]))

    @property
    def group_names(self) -> Mapping[str, Sequence[str]]:
        return GROUP_NAMES

    def dealt_piles(self, states: Array) -> dict[str, Array]:
        return dict(zip(("hand_0", "hand_1", "hand_2", "skat"), states["dealt"].T, strict=True))
