"""The exact exploitability of any agent in a small game."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tricklab.agents import TabularAgent
from tricklab.simulator import Game, InvalidInput

from .policies import Asked, Policy, strategy_of
from .tree import MAX_ENDINGS, Tree, checked_size


@dataclass(frozen=True)
class Exploitability:
    """What `exploitability` has found. The figures are in reward per deal, and the lists have an entry for each seat.

    Attributes:
        nash_conv: The sum of the `gains`. It is 0 exactly for an equilibrium.
        values: Each seat's expected reward.
        gains: How much more each seat would get by its best response, if the other seats kept their strategies.
        best_response: An agent that plays that response, in whichever seat it has.
    """

    nash_conv: float
    values: list[float]
    gains: list[float]
    best_response: TabularAgent = field(repr=False)


def measured(tree: Tree, by_seat: list[Asked], progress: bool = False) -> Exploitability:
    """Return the exploitability of some agents on a tree that is not symmetric."""
    own, best, responses = tree.values(strategy_of(tree, by_seat, progress))
    (response := tree.agent_of(responses)).label = "best response"
    gains = (best - own).clip(min=0)  # which only rounding can make negative
    return Exploitability(float(gains.sum()), own.tolist(), gains.tolist(), response)


def exploitability(
    game: Game,
    agent: Policy | Sequence[Policy],
    cards: int | None = None,
    *,
    reward: str = "lead",
    seed: int | None = None,
    max_endings: int = MAX_ENDINGS,
    progress: bool = True,
) -> Exploitability:
    """Compute exactly how much each seat could gain by a best response to an agent, in a small game.

    It walks the game's whole tree. docs/how-to/exact.md says which games are small enough.

    Args:
        game: The rule set.
        agent: An agent or its name, or a function from a view to a dict of its moves' probabilities; or a list with one
            of those for each seat.
        cards: The size of the hands; by default it is the largest round of the schedule.
        reward: "lead", "score" or "win", as in the environments.
        seed: It is needed for an agent that draws random numbers and has no `probabilities`. The agent is then measured
            as the deterministic policy that this seed gives, with one fixed move in each information set.
        max_endings: The most terminal nodes that the game's tree may have; 50 million by default. Each takes 8 bytes
            for each seat.
        progress: Whether to show a progress bar in a terminal.

    Raises:
        InvalidInput: The game is too large, or the agent needs a `seed` and none is given.

    Example:
        >>> from tricklab.simulator import Ascenseur
        >>> exploitability(Ascenseur(players=2, suits=1, ranks=4), "uniform", cards=1).nash_conv > 0
        True
    """
    checked_size(game, cards, is_symmetric=False, limit=max_endings)
    if not isinstance(agent, list | tuple):
        by_seat = [Asked(agent, game, seed)] * game.seats  # type: ignore[arg-type]
    elif len(agent) == game.seats:
        by_seat = [Asked(own, game, seed) for own in agent]
    else:
        raise InvalidInput(f"give one agent, or one for each of the {game.seats} seats, not {len(agent)}")
    return measured(
        Tree(game, cards, reward, is_symmetric=False, progress=progress, limit=max_endings), by_seat, progress
    )
