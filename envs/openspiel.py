"""Both games as OpenSpiel games, and players that cross between the two libraries. It needs the extra [openspiel].

Importing this module registers "tricklab_skat" and "tricklab_ascenseur". An episode is one deal, a player is a seat,
and an action is a move's code. Chance deals the cards one at a time.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.loading import label_of
from tricklab.simulator import Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted

if find_spec("pyspiel") is None:
    raise ImportError("tricklab.envs.openspiel needs OpenSpiel: install tricklab with its extra [openspiel]")

import pyspiel
from open_spiel.python.policy import Policy

from .openspiel_games import load_game, setup_of, state_of, view_of

__all__ = ["OpenSpielAgent", "as_bot", "as_policy", "load_game", "state_of", "view_of"]


class OpenSpielAgent(Agent):
    """An OpenSpiel bot or policy as an agent. It is shown a deal that is drawn to fit the view, and never the real one.

    Args:
        game: The OpenSpiel game that it plays.
        player: A `pyspiel.Bot` or a policy, or a list with one for each seat. A bot in C++ needs the list.
        label: The agent's name in results. By default it is the class name of the bot or policy.
    """

    def __init__(self, game: Any, player: Any, label: str | None = None) -> None:
        seats, self._game, self._restarts = setup_of(game).game.seats, game, True
        if isinstance(player, pyspiel.Bot) and type(player).__module__.startswith("pyspiel"):
            raise InvalidInput(
                "a bot in C++ may be bound to one seat, and crash in another: give a list, with one for each"
            )
        self._players = list(player) if isinstance(player, list | tuple) else [player] * seats
        self._are_policies = all(hasattr(own, "action_probabilities") for own in self._players)
        if len(self._players) != seats or not (
            self._are_policies or all(hasattr(own, "step") for own in self._players)
        ):
            raise InvalidInput(f"expected an OpenSpiel bot or policy, or {seats} of either, not {quoted(player)}")
        self.label = label or type(self._players[0]).__name__

    def prepare(self, game: Game) -> None:
        """Raise InvalidInput unless the rules are those of its OpenSpiel game."""
        if game != (own := setup_of(self._game).game):
            raise InvalidInput(f"its OpenSpiel game is {own!r}, and the rules must be the same")

    def act(self, view: View, rng: np.random.Generator) -> str:
        """Return the bot's move, or draw one by the policy."""
        rng, words = np.random.default_rng(rng), view.game.move_words
        if len(legal := view.legal_moves) == 1:
            return legal[0]
        if self._are_policies:
            return words[rng.choice(len(words), p=self._chances(view, rng))]
        bot, state = self._players[view.seat], state_of(self._game, view.sample(rng))
        if self._restarts and hasattr(bot, "restart_at"):  # for a bot that keeps a state of its own
            try:
                bot.restart_at(state)
            except (pyspiel.SpielError, NotImplementedError):
                self._restarts = False
        return words[bot.step(state)]

    def probabilities(self, views: ViewBatch) -> Array | None:
        """Return a policy's probabilities, or None for a bot."""
        return np.array([self._chances(view, 0) for view in views]) if self._are_policies else None

    def _chances(self, view: View, rng: Any) -> Array:
        told = self._players[view.seat].action_probabilities(state_of(self._game, view.sample(rng)))
        chances = np.zeros(len(view.game.move_words))
        chances[list(told)] = list(told.values())
        return chances / chances.sum()


class _Bot(pyspiel.Bot):  # type: ignore[misc]
    def __init__(self, runner: AgentRunner, seed: int | None) -> None:
        super().__init__()
        self._runner, self._rng, self._playing, self._history = runner, np.random.default_rng(seed), 0, [-1]

    def restart_at(self, state: Any) -> None:
        self._history = [-1]

    def step(self, state: Any) -> int:
        view, history = view_of(state), state.history()
        self._playing += (
            history[: len(self._history)] != self._history
        )  # then any notes of the agent's are of another deal
        self._history = history
        return int(view.game.move_code(self._runner.move_in(view, key_from(self._rng), self._playing)))


def as_bot(agent: str | Agent, game: Any, seed: int | None = None) -> Any:
    """Return one of our agents as a `pyspiel.Bot` for any seat of an OpenSpiel game. It gets only its views."""
    loaded = load_agent(agent, setup_of(game).game)
    return _Bot(AgentRunner(label_of(agent, loaded), loaded), seed)


class _Policy(Policy):  # type: ignore[misc]
    def __init__(self, game: Any, agent: Agent, seed: int) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent, self._seed = agent, seed

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        view = view_of(state, player_id)
        if (chances := self._agent.probabilities(ViewBatch.of([view]))) is None:
            chosen = view.game.move_code(self._agent.act(view, np.random.default_rng(self._seed)))
            chances = np.eye(1, len(view.game.move_words), chosen)
        return {action: float(chances[0, action]) for action in state.legal_actions()}


def as_policy(agent: str | Agent, game: Any, seed: int = 0) -> Any:
    """Return a tricklab agent as an OpenSpiel policy.

    If the agent has no `probabilities`, the policy is deterministic: it makes the move that the agent chooses with a
    random generator seeded by `seed`.
    """
    return _Policy(game, load_agent(agent, setup_of(game).game), seed)
