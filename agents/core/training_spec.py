"""What a trainer and a trained network need to know of a game, beyond the compiled contract."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.flags import FlagBits
from tricklab.simulator.compiled.struct import Array, Struct
from tricklab.simulator.compiled.struct import field as number
from tricklab.simulator.model.internals import spec_of


class Appraisal(Struct):
    """What a trainer can tell of a decision from all the cards. It is for critics and labels alone."""

    flags: FlagBits = number(FlagBits)  # the critic's features, but for the last
    estimate: int = number(np.int64)  # its last feature, which is a small number
    regrets: Array = number(np.float32, 64)  # by card: its loss to the best card in perfect play, in score


@dataclass(frozen=True)
class TrainingSpec:
    """A game's side of training. The defaults serve a game without an auction or house rules."""

    first_bid: int | None = None
    """In a game with an auction, the action of the lowest bid. All later actions are higher bids."""
    decision_flags: Sequence[int] = ()
    """The places in the compact observation that tell kinds of decision apart. A network notes those it has met."""
    jump_flags: Sequence[int] = ()
    """The places in the extended observation that show a jump in an auction."""
    has_met_scoring: Callable[[Any, Any], bool] = lambda trained, game: True
    """Tells whether a network that was trained under one rule set knows how another scores. If not, it searches."""
    templates: Callable[[Any], Array] = lambda game: spec_of(game).lone_templates(None)
    """Returns every kind of lone deal that a rule set has, each as often as a trainer should meet it."""
    other_tables: Callable[[Any], list[Game]] = lambda game: []
    """Returns the same rules at tables of other sizes, where those play differently."""
    random_rules: Callable[[np.random.Generator], Game] | None = None
    """Draws a rule set, for training a network that is to play them all."""
    random_scoring: Callable[[Any, np.random.Generator], Game] = lambda game, rng: game
    """Returns the same rules with a drawn scoring, of those that the contract's `scoring_flags` tell apart."""
    critic_features: int = 0
    """How many features the contract's `appraise` gives."""
    solver: Callable[[], Any] = lambda: 0
    """Returns what `appraise` needs in order to solve a deal in this thread."""
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """The trainer's settings that differ from its defaults."""
    dmc_recipe: Mapping[str, Any] = field(default_factory=dict)
    """Those that differ again for Deep Monte Carlo."""
    encoding: str = "compact"
    """What a new network of ours reads: the one that learns more in equal time."""
    gaps: Mapping[str, float] = field(default_factory=lambda: {"easy": -0.1, "medium": 0.0})
    """The leads over `heuristic` that the weaker levels aim for."""

    def shared_output(self, game: Game | type[Game]) -> int:
        """Return the output of our network that stands for the next bid. Without an auction it is simply the last."""
        return len(game.move_words) - 1 if self.first_bid is None else self.first_bid
