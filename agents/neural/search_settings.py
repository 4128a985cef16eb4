"""The settings of the search of `hard`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, real_number, unknown, whole_number

from ..core.agent import Agent
from ..core.registry import search_spec_of
from ..search.belief import Belief
from .likelihood import Softening

OWN, BY_MODELS = "own", "models"
MOST_MODELS = 16
_SOFTENING = Softening()


def _number(default: float, low: float, high: float, by_game: bool = False) -> Any:
    """A setting and its range. It is whole if its default is. With `by_game`, a game may have another default."""
    return field(default=None if by_game else default, metadata={"default": default, "range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """Every constant of the search by which `hard`, or any network with `worlds`, improves on its policy.

    Give one to an agent as `settings=`, or write single settings into its name, as in "hard:most_moves=3". A setting
    that is None takes the game's default, which `for_game` shows. docs/methods/search.md describes the search.

    Example:
        >>> from tricklab.simulator import Skat
        >>> SearchSettings(models="own+timid@1").for_game(Skat()).solver_share
        0.15
    """

    # Which moves are searched.
    most_moves: int = _number(5, 1, 128)
    """How many of the policy's likeliest moves enter the race."""
    least_logit: float = _number(-9.0, -1000, 0)
    """Among more moves than that, one whose logit is further below the likeliest move's is not tried."""
    most_cards: int | None = _number(52, 0, 52, by_game=True)
    """A card is searched for only in a hand of at most so many. With more to come, luck drowns what a search finds."""
    most_layouts: int = _number(600, 0, 100_000)
    """Up to so many layouts are listed. A card that succeeds in all of them then rules out those that don't."""

    # Where the cards lie.
    belief: str | Belief | None = None
    """What the worlds are drawn from: a `Belief` or its name, or "models" for each model's own reading of the moves.

    By default it is the belief "net", or "models" in a game that comes without one.
    """
    reading: float | None = _number(0.6, 0, 1, by_game=True)
    """A belief's worlds are also weighted by each model's likelihood of the others' moves, raised to this power.

    The game's default goes with a belief that `needs_reading`, as learned ones do. Any other is taken as it is, unless
    you set this.
    """
    own_pool: float = _number(1.5, 0.1, 100)
    """How many worlds the policy's own model weighs for each that it gets. With "models": for each of the search."""
    other_pool: float = _number(3.0, 0.1, 100)
    """The same for any other model."""
    other_exponent: float = _number(0.6, 0, 1)
    """The power of another model's likelihood. It stands for all who don't play as the policy, so it says less."""
    least_odds: float = _number(0.002, 0, 1)
    """A listed layout that is less likely than this share of the likeliest is not played out."""

    # How the others play.
    models: str | Sequence[str | Agent] = (OWN, "heuristic")
    """The agents that play the other seats, each in its share of the worlds. "own" is the searcher's own policy.

    In a name they are joined by "+".
    """
    own_share: float = _number(0.5, 0.001, 0.999)
    """The share of "own" in the card play, before the others' moves are taken into account."""
    own_share_in_bidding: float | None = _number(0.5, 0.001, 0.999, by_game=True)
    """The same for the decisions before the card play."""
    evidence_weight: float = _number(0.3, 0, 10)
    """A model's share is multiplied by its likelihood of the others' moves in this deal, raised to this power."""
    evidence_worlds: int = _number(16, 1, 10_000)
    """That likelihood is a mean over so many of a belief's worlds."""
    least_share: float = _number(0.15, 0, 1)
    """Each model keeps this share of the worlds, whatever the evidence."""
    model_temperature: float = _number(_SOFTENING.temperature, 0.001, 1000)
    """A model's logits are divided by this for its likelihood. The heuristic has fitted values of its own."""
    model_epsilon: float = _number(_SOFTENING.epsilon, 1e-9, 1)
    """The share of the others' moves that a model takes for random."""
    roulette: float = _number(_SOFTENING.roulette, 0, 100)
    """With the belief "models": worlds below so many times the mean odds are thinned out before they are read on."""
    opponents_blur: float | None = _number(0.0, 0, 1, by_game=True)
    """How much "own" misjudges its cards where it plays the others, as `blur` does for a level."""

    # What is known of the players from earlier deals of the match.
    usual_gap: float = _number(0.2, 0.001, 1)
    """How much less likely than its own the policy expects to find an unknown player's card.

    A known player's mean gap over this is their *strangeness*, by which `opponents_blur` is multiplied for their seat.
    """
    usual_gap_cards: float = _number(6.0, 0.001, 10_000)
    """That expectation counts as much as so many of a player's cards."""
    most_strangeness: float = _number(1.4, 1, 100)
    """The limit of a player's strangeness."""
    gap_weight: float = _number(2.0, 0, 100)
    """The shares of the models other than "own" are multiplied by the others' mean strangeness to this power."""

    # What a move is worth.
    solver_share: float | None = _number(0.0, 0, 1, by_game=True)
    """How much of a card's payoff comes from perfect play with open cards, in a game that has a solver."""
    solver_from_trick: int = _number(4, 1, 52)
    """The solver is asked from this trick on. Earlier it is slow."""

    # The race.
    preliminary_worlds: int = _number(24, 1, 10_000)
    """A first race in so many worlds settles most decisions. It may confirm the policy's move, but not overrule it."""
    worlds_per_round: int = _number(32, 1, 10_000)
    """After each round of so many worlds, the moves that clearly trail drop out."""
    confidence_width: float = _number(1.5, 0, 100)
    """In standard errors: how far a move may trail the best, and stay in the race."""
    prior_weight: float = _number(0.2, 0, 100)
    """In standard errors: what each logit below the likeliest move's counts against a move."""
    negligible_lead: float = _number(0.005, 0, 100)
    """As a share of a typical score: a lead that is not worth more search."""
    unseen_swing: float = _number(0.3, 0, 100)
    """As a share of a typical score: a difference that may occur in a world which has not been drawn yet."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            if setting.metadata and (value := getattr(self, setting.name)) is not setting.default:
                check: Any = whole_number if isinstance(setting.metadata["default"], int) else real_number
                object.__setattr__(self, setting.name, check(setting.name, value, *setting.metadata["range"]))
        models = [name.strip() for name in self.models.split("+")] if isinstance(self.models, str) else self.models
        if not isinstance(models, list | tuple) or not 0 < len(models) <= MOST_MODELS:
            raise InvalidInput(f"models must be a list of 1 to {MOST_MODELS} agents, not {quoted(self.models)}")
        object.__setattr__(self, "models", tuple(models))

    def changed(self, **changes: Any) -> Self:
        """Return a copy with some other values, or raise InvalidInput."""
        for name in changes.keys() - (names := vars(self).keys()):
            raise InvalidInput(unknown("option", name, ["worlds", *names]))
        return replace(self, **changes)

    def for_game(self, game: Game) -> Self:
        """Return these settings with a game's default for each number that is None."""
        defaults = search_spec_of(game.name).defaults
        unset = [setting for setting in fields(self) if setting.metadata and getattr(self, setting.name) is None]
        return replace(self, **{x.name: defaults.get(x.name, x.metadata["default"]) for x in unset})
