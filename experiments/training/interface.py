"""How a model meets a game: what it reads, and which moves it chooses among."""

from math import prod
from typing import NamedTuple

from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.core.weights import Weights
from tricklab.agents.neural.outlook import CONTEXT_LENGTH
from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator import Game
from tricklab.simulator.core.encoding import EXTENDED
from tricklab.simulator.model.encoding import Encoding


class Interface(NamedTuple):
    """Our network reads the heuristic's features of each move. A user's model gets the plain mask."""

    game: Game
    encoding: Encoding
    heuristic: Weights
    has_features: bool
    jumps: bool = False  # whether our network may jump in an auction; a user's model always may
    hides_jumps: bool = False  # whether it is shown every auction as if that had gone step by step
    has_context: bool = False  # whether our network reads the `ContextFlags` after the observation

    def __deepcopy__(self, memo: object) -> "Interface":
        """It never changes, so the copies of a model share it."""
        return self

    @property
    def inputs(self) -> int:
        """How many flags are read: the observation's, and then any context."""
        return self.encoding.flags.length + CONTEXT_LENGTH * self.has_context

    @property
    def shared_output(self) -> int:
        """The output of our network that stands for the next bid."""
        return training_spec_of(self.game.name).shared_output(self.game)

    @property
    def outputs(self) -> int:
        """The model's number of outputs."""
        return self.shared_output + 1 if self.has_features and not self.jumps else self.encoding.actions

    @property
    def critic_features(self) -> int:
        """How many features of the hidden cards the critic reads. They come with the extended encoding."""
        return training_spec_of(self.game.name).critic_features * (self.encoding.code >= EXTENDED)

    @property
    def hidden_flags(self) -> int:
        """The length of all that the critic reads of the hidden cards: their places, and then those features."""
        return prod(hidden_cards_shape(self.game)) + self.critic_features
