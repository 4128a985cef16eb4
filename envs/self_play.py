"""Many tables at which the caller moves every seat."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.support.errors import whole_numbers

from . import kernels
from .settings import Settings
from .tables import Frame, Tables


class SelfPlayStep(NamedTuple):
    """What `SelfPlay` returns from a step: new arrays, with a row for each table."""

    observations: Array
    """The observation of the seat that is to move. Where an episode has just ended, it is the first of the next one."""
    masks: Array
    players: Array
    """The number of the player who is to move. A player keeps their number through a match."""
    rewards: Array
    """The reward that the last action brought to each player, by [table, player]."""
    ended: Array
    """Whether the last action ended the table's episode."""


class SelfPlay:
    """Many tables at which the caller moves every seat. An episode that ends is followed at once by the next.

    Args:
        game: A rule set, or a game's name.
        size: How many tables, up to a million.
        **options: The options of the game's rules, and `observation`, `reward`, `episode`, `cards`, `standings`,
            `deals_left` and `skip_forced`, which docs/reference/environments.md explains.

    Example:
        >>> tables = SelfPlay("skat", 8, observation="compact")
        >>> step = tables.reset(seed=1)
        >>> tables.step(step.masks.argmax(axis=1)).observations.shape
        (8, 700)
    """

    def __init__(self, game: Game | str, size: int, **options: Any) -> None:
        if options.pop("on_illegal", "raise") != "raise":
            raise InvalidInput("in self-play an illegal action always raises, so on_illegal can't be chosen")
        settings = Settings(game, on_illegal="raise", **options)
        settings.setups["resets_at_once"] = True
        self.game = settings.game
        self.observation_space, self.action_space = settings.observation_space(), settings.action_space()
        self._tables = Tables(settings, size)
        self._runners: dict[str | int, AgentRunner] = {}

    def __len__(self) -> int:
        return len(self._tables)

    def reset(
        self, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> SelfPlayStep:
        """Begin an episode at every table. Table i has the seed `seed + i`, unless each is given its own."""
        frame = self._tables.reset(self._tables.seeds_from(seed), options)
        return self._observed(frame)

    def step(self, actions: Array) -> SelfPlayStep:
        """Take an action at every table.

        Raises:
            IllegalMove: An action is masked. No table moves then.
        """
        frame = self._tables.step(self._tables.checked_actions(actions))
        return self._observed(frame)

    def views(self, rows: Array | None = None) -> ViewBatch:
        """Return the view of the seat to move at each of the tables in `rows`, or by default at all tables."""
        return self._tables.waiting(self._checked_rows(rows)).views

    def actions_of(self, agent: str | Agent, rows: Array | None = None) -> Array:
        """Return the action that an agent would take at each of the tables in `rows`, or by default at all tables.

        No move is made. Use it to let other agents play some seats, or to get labels for imitation.
        """
        tables, key = self._tables, agent if isinstance(agent, str) else id(agent)
        if key not in self._runners:
            self._runners[key] = tables.settings.runner(agent)
        waiting = tables.waiting(self._checked_rows(rows))
        if not len(waiting.rows):
            return waiting.rows.copy()
        moves = self._runners[key].answer(waiting, tables.rows["playing"])
        self._runners[key].check(waiting.views, moves)
        return translated(states_of(waiting.views), tables.rows["order"][waiting.rows], moves, are_actions=False)

    def hidden_cards(self) -> Array:
        """Return where every card lies, as int8 by [table, place, card], with 1 where the card is in that place.

        Place 0 is the hand of the seat to move, 1 the hand to its left, and so on. The last place is the skat or the
        stock. Cards are numbered as actions are. A player can't know all this, so use it for a critic or as labels, and
        never as a policy's input.
        """
        self._tables.check_ready()
        return hidden_cards_of(self.game, self._tables.states, self._tables.rows["order"].copy())

    def _checked_rows(self, rows: Array | None) -> Array:
        self._tables.check_ready()
        checked = np.arange(len(self)) if rows is None else whole_numbers("rows", rows)
        if len(checked) and not 0 <= checked.min() <= checked.max() < len(self):
            raise InvalidInput(f"rows must lie from 0 to {len(self) - 1}")
        return checked

    def _observed(self, frame: Frame) -> SelfPlayStep:
        players, ended = self._tables.players(), self._tables.ended()
        return SelfPlayStep(self._tables.observations(frame), frame.masks, players, frame.rewards, ended)


def hidden_cards_shape(game: Game) -> tuple[int, int]:
    """Return the numbers of places and of cards in `SelfPlay.hidden_cards`."""
    return spec_of(game).state_type.dtype["hands"].shape[0], len(spec_of(game).deck.names)


def hidden_cards_of(game: Game, states: Array, orders: Array) -> Array:
    """Return `SelfPlay.hidden_cards` for some deals, given the orders of the suits in their movers' observations."""
    places, cards = hidden_cards_shape(game)
    kernels.mark_hidden_cards(states, orders, cards, rows := np.empty((len(states), places * cards), np.int8))
    return rows.reshape(-1, places, cards)
