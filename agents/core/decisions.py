"""The ways of dividing a seat's decisions between a learner and its helper."""

from tricklab.simulator import Game
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import one_of

DECISIONS = ("all", "bids", "cards")


def phases_of(game: Game, decides: str) -> int:
    """Return the set of phases, as bits, that belong to one of the DECISIONS."""
    play = 1 << spec_of(game).phases.index("play")
    return {"all": -1, "bids": ~play, "cards": play}[one_of("decides", decides, DECISIONS)]
