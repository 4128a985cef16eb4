"""The impressions that the learner is given of its opponents.

It plays lone deals, and so never sits through a match with anybody. Instead some of each opponent's recent deals are
judged, as the bot will judge them in play, and an impression is made of a random handful of those.
"""

from collections.abc import Sequence

import numpy as np

from tricklab.agents.core.decisions import phases_of
from tricklab.agents.neural.forward import Layers
from tricklab.agents.neural.judging import FADING, evidence_in
from tricklab.agents.neural.outlook import DEALS
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.kernels import hide_from

from .roster import Seated
from .tables import IMPRESSIONS, LEARNER, MAX_OPPONENTS

_REMEMBERED = 400  # deals of each opponent
_LONGEST = 36  # the most deals that go into an impression
_CHANGED = 0.15  # the share of impressions whose earlier deals are somebody else's, as if the player had changed style


class Acquaintances:
    """What one worker has seen of each opponent, and of the learner's other seats."""

    def __init__(self, game: Game, rng: np.random.Generator) -> None:
        self._game, self._rng = game, rng
        self._evidence: dict[tuple[int, str], Array] = {}

    def watch(self, deals: Array, occupants: Array, seated: Sequence[Seated], policy: Layers) -> None:
        """Judge some finished deals from one of the learner's seats. They are turned into its views."""
        by_seat = np.take_along_axis(occupants, deals["player_at"].astype(np.int64), axis=1)
        hide_from(deals, (by_seat == LEARNER).argmax(axis=1))
        found = evidence_in(deals, policy, len(self._game.move_words), phases_of(self._game, "bids"))
        for key in _keys(seated):
            new = found[(occupants == key[0]) & (found[:, :, DEALS] > 0)]
            self._evidence[key] = np.concatenate([self._evidence.get(key, new[:0]), new])[-_REMEMBERED:]

    def draw(self, seated: Sequence[Seated], impressions: Array) -> None:
        """Fill in the `impressions` of a `Setup`. Those of a player who has not been seen yet are blank."""
        rng, ages = self._rng, np.arange(_LONGEST)
        known = {key[0]: own for key in _keys(seated) if len(own := self._evidence.get(key, ()))}
        impressions[:] = 0
        for number, own in known.items():
            deals = rng.choice(own, (IMPRESSIONS, _LONGEST))
            other = rng.choice([*known.values()][rng.integers(len(known))], (IMPRESSIONS, _LONGEST))
            since = np.where(rng.random(IMPRESSIONS) < _CHANGED, rng.integers(0, _LONGEST // 2, IMPRESSIONS), _LONGEST)
            deals = np.where((ages < since[:, None])[:, :, None], deals, other)
            weights = FADING**ages * (ages <= _LONGEST * rng.random((IMPRESSIONS, 1)) ** 1.5)
            impressions[MAX_OPPONENTS if number == LEARNER else number] = np.einsum("ia,ias->is", weights, deals)


def _keys(seated: Sequence[Seated]) -> list[tuple[int, str]]:
    return [(LEARNER, ""), *((number, name) for number, (name, _) in enumerate(seated))]
