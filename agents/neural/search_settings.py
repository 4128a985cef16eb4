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

    The search samples *worlds*, which are whole deals that fit what the seat has seen. It plays each candidate move out
    in them, with *models* in the other seats: agents that stand in for the other players. The candidates *race*, which
    means that those that clearly trail drop out early. docs/methods/search.md describes all this.

    Give the settings to an agent as `settings=`, or write single ones into its name, as in "hard:most_moves=3". A
    setting that is None takes the game's default, which `for_game` shows.

    Example:
        >>> from tricklab.simulator import Skat
        >>> SearchSettings(models="own+timid@1").for_game(Skat()).solver_share
        0.15
    """

    # Which moves are searched.
    most_moves: int = _number(5, 1, 128)
    """At most this many moves are compared, namely those that the policy finds likeliest."""
    least_logit: float = _number(-9.0, -1000, 0)
    """With more than `most_moves` moves, one is left out if its logit less the highest is below this number."""
    most_cards: int | None = _number(52, 0, 52, by_game=True)
    """A card is chosen by search only in a hand of at most this many cards. In larger hands rollouts are too noisy."""
    most_layouts: int = _number(600, 0, 100_000)
    """If the unseen cards can lie in at most this many ways, all those layouts are listed.

    A card that succeeds in all of them then rules out the cards that don't.
    """

    # Where the cards lie.
    belief: str | Belief | None = None
    """The `Belief` from which the worlds are drawn, or its name.

    With "models" they are weighted only by how well they explain the others' moves under each model. The default is the
    belief "net", or "models" in a game that has no learned belief.
    """
    reading: float | None = _number(0.6, 0, 1, by_game=True)
    """Worlds are also weighted by each model's probability of the others' moves in them, raised to this power.

    The game's default applies to a belief with `needs_reading`, such as a learned one. For any other belief the default
    is 0.
    """
    own_pool: float = _number(1.5, 0.1, 100)
    """The model "own" draws and weighs this many worlds for each one that it keeps.

    With `belief="models"`, it weighs this many for each world of the whole search.
    """
    other_pool: float = _number(3.0, 0.1, 100)
    """Every model other than "own" draws and weighs this many worlds, counted as for `own_pool`."""
    other_exponent: float = _number(0.6, 0, 1)
    """The probability of the others' moves under any model but "own" is further raised to this power.

    Such a model stands in for all kinds of player, so it is trusted less.
    """
    least_odds: float = _number(0.002, 0, 1)
    """A listed layout is not played out if its probability is below this share of the likeliest layout's."""

    # How the others play.
    models: str | Sequence[str | Agent] = (OWN, "heuristic")
    """The agents that play the other seats, each in its share of the worlds. "own" is the searcher's own policy.

    In a name they are joined by "+".
    """
    own_share: float | None = _number(0.5, 0.001, 0.999, by_game=True)
    """In the card play, "own" gets this share of the worlds before the others' moves are taken into account."""
    own_share_in_bidding: float | None = _number(0.5, 0.001, 0.999, by_game=True)
    """This takes the place of `own_share` in the decisions before the card play."""
    evidence_weight: float = _number(0.3, 0, 10)
    """A model's share is multiplied by its probability of the others' moves in this deal, raised to this power."""
    evidence_worlds: int = _number(16, 1, 10_000)
    """The probability that `evidence_weight` applies to is averaged over this many worlds from the belief."""
    least_share: float = _number(0.15, 0, 1)
    """Every model keeps at least this share of the worlds, whatever the others have played."""
    model_temperature: float = _number(_SOFTENING.temperature, 0.001, 1000)
    """A model's logits are divided by this when it judges the others' moves. `heuristic` uses fitted values instead."""
    model_epsilon: float = _number(_SOFTENING.epsilon, 1e-9, 1)
    """A model assumes that this share of the others' moves is random, so that no move rules a world out."""
    roulette: float = _number(_SOFTENING.roulette, 0, 100)
    """With `belief="models"`, worlds whose weight falls below this multiple of the mean are thinned out to save time.

    Those that remain take over the weight of the rest.
    """
    opponents_blur: float | None = _number(0.0, 0, 1, by_game=True)
    """Where "own" plays the other seats' cards, it makes errors as a `Learned` agent with this `blur` does."""
    book_share: float | None = _number(0.0, 0, 1, by_game=True)
    """The worlds of the model `heuristic` are played out a second time, in which the others follow a beginner's book.

    This share of a move's payoff in those worlds comes from the second rollout. The book is that of `family:counter`.
    """

    # What is known of the players from earlier deals of the match.
    usual_gap: float = _number(0.2, 0.001, 1)
    """The mean gap that is expected of an unknown player's cards.

    A move's *gap* is the probability that the policy gives its own favourite, less the one that it gives that move. A
    known player's mean gap divided by `usual_gap` is their *strangeness*. For their seat, `opponents_blur` is
    multiplied by it.
    """
    usual_gap_cards: float = _number(6.0, 0.001, 10_000)
    """In a player's mean gap, `usual_gap` is a prior that counts as much as this many of their cards."""
    most_strangeness: float = _number(1.4, 1, 100)
    """A player's strangeness, which `usual_gap` defines, is at most this."""
    gap_weight: float = _number(2.0, 0, 100)
    """The shares of the models other than "own" are multiplied by the others' mean strangeness to this power."""

    # What a move is worth.
    solver_share: float | None = _number(0.0, 0, 1, by_game=True)
    """This share of a card's payoff comes from perfect play with open cards, in a game that has a solver."""
    solver_from_trick: int = _number(4, 1, 52)
    """The solver is used from this trick on, counted from 1, because it is slow before that."""

    # The race.
    preliminary_worlds: int = _number(24, 1, 10_000)
    """A first race has this many worlds. It can confirm the policy's move, but only the full race can overrule it."""
    worlds_per_round: int = _number(32, 1, 10_000)
    """After each round of this many worlds, the moves that clearly trail drop out."""
    confidence_width: float = _number(1.5, 0, 100)
    """A move stays in the race while it trails the best by less than this many standard errors."""
    prior_weight: float = _number(0.2, 0, 100)
    """A move loses this many standard errors for each unit by which its logit is lower, which decides near ties."""
    negligible_lead: float = _number(0.005, 0, 100)
    """A move drops out once it can't plausibly beat the best by more than this share of a deal's typical score."""
    unseen_swing: float = _number(0.3, 0, 100)
    """This share of a deal's typical score, divided by the number of worlds so far, is added to each standard error.

    It allows for a rare world that has not been drawn yet.
    """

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
        """Return a copy with the given settings changed. An unknown name or a bad value raises InvalidInput."""
        for name in changes.keys() - (names := vars(self).keys()):
            raise InvalidInput(unknown("search setting", name, names))
        return replace(self, **changes)

    def for_game(self, game: Game) -> Self:
        """Return these settings with a game's default for each number that is None."""
        defaults = search_spec_of(game.name).defaults
        unset = [setting for setting in fields(self) if setting.metadata and getattr(self, setting.name) is None]
        return replace(self, **{x.name: defaults.get(x.name, x.metadata["default"]) for x in unset})
