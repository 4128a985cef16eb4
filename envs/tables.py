"""Many tables, each at its own point of an episode. Every kind of environment is a thin face of this."""

import inspect
import operator
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from tricklab.agents.core.registry import heuristic_weights
from tricklab.agents.heuristic.agents import NOT_INLINE, inline_policy_of
from tricklab.simulator import Deal, DiceBatch, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import Array, empty_records
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.core.state import MAX_PLAYERS
from tricklab.simulator.model.batch import Waiting, deal_at, play_rows
from tricklab.simulator.model.game import MAX_SEED, checked_seed
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.model.moves import play_all, refusal, split_moves
from tricklab.simulator.support.errors import quoted, unknown, whole_number, whole_numbers

from . import kernels
from .rewards import called_reward
from .seeding import folded_seed
from .settings import Settings
from .state import (
    ASKING,
    DEALING,
    ENDED,
    EVERYONE,
    GIVEN_CARDS,
    GIVEN_STANDINGS,
    PLAYING,
    SCORED,
    SCORING,
    STUCK,
    USUAL,
    Report,
    Table,
)

MAX_TABLES = 1_000_000
_NO_ACTIONS = np.empty(0, np.int64)


def checked_action(action: Any) -> int:
    """Return a user's action as an int that fits 64 bits, or raise InvalidInput."""
    try:
        return max(-(2**62), min(operator.index(action), 2**62))
    except TypeError:
        raise InvalidInput(f"an action is a whole number, not {quoted(action)}") from None


class Frame(NamedTuple):
    """What a step writes: new arrays, with a row for each table."""

    observations: Array  # as bytes
    masks: Array
    rewards: Array  # a column for each player, or one for the learner


class Final(NamedTuple):
    """How episodes ended that were followed by the next within the same step. Only those tables' rows count."""

    observations: Array  # as bytes; without rows unless they are wanted
    masks: Array
    reports: Array


class Tables:
    """Holds the tables' arrays, runs the compiled loop, and does for it what only Python can."""

    def __init__(self, settings: Settings, size: int, keeps_final: bool = False) -> None:
        self.settings, self.game = settings, settings.game
        self.states = settings.templates[:1].repeat(whole_number("the number of tables", size, 1, MAX_TABLES))
        self.rows = np.zeros(size, Table.dtype)
        self.reports = np.zeros((size, Report.dtype.itemsize // 8), np.int64)
        self._has_ended, *_, self._players = self.reports.T
        self.final = Final(*settings.encoding.new_buffers(size * keeps_final), np.zeros_like(self.reports))
        self.is_ready = False
        self._given = settings.templates[:1]
        self._weights = np.array([heuristic_weights(self.game.name)])
        self._columns = int(settings.templates["players"].max()) if settings.seat == EVERYONE else 1
        self._is_seeded = np.zeros(size, np.bool_)
        if any(
            inline_policy_of(runner.agent) == NOT_INLINE for runner in settings.agents
        ):  # compile now, not in mid-episode
            play_rows(self.game, self.states, self.waiting(_NO_ACTIONS).rows, _NO_ACTIONS)

    def __len__(self) -> int:
        return len(self.states)

    def reset(
        self, seeds: Sequence[int | None], options: Mapping[str, Any] | None, chosen: Array | None = None
    ) -> Frame:
        """Begin new episodes, in the `chosen` rows or in all. A row without a seed goes on with its last one."""
        start, given, seat = self._read_options({} if options is None else options)
        seeds = [None if seed is None else checked_seed(folded_seed(seed)) for seed in seeds]
        if chosen is not None:
            self.check_ready()
        for row in range(len(self)) if chosen is None else np.flatnonzero(chosen):
            if seeds[row] is not None or not self._is_seeded[row]:
                table, seed = self.rows[row], checked_seed(seeds[row])
                table["card_key"], table["rng_key"] = root_key(seed, "cards"), root_key(seed, "dice")
                table["index"], self._is_seeded[row] = -1, True
        self._given = self._given if start == USUAL else given
        rows: Any = slice(None) if chosen is None else chosen
        for name, value in (("status", DEALING), ("tries", 0), ("start", start), ("wanted_seat", seat)):
            self.rows[name][rows] = value
        self.rows["is_stale"] = True
        frame = self._run(_NO_ACTIONS, self._new_frame())
        self.rows["wanted_seat"] = self.settings.seat
        return frame

    def step(self, actions: Array) -> Frame:
        """Take an action at every table. One whose episode has ended begins a new one instead."""
        self.check_ready()
        return self._run(actions, self._new_frame())

    def cut_short(self, chosen: Array) -> None:
        """End some tables' episodes where they stand, so that their next step begins a new one."""
        self.rows["status"][chosen] = ENDED

    def ended(self) -> Array:
        """Tell for each table whether the last step ended its episode."""
        return self._has_ended == 1

    def players(self) -> Array:
        """Return the player whose observation each table shows."""
        return self._players.copy()

    def observations(self, frame: Frame) -> Array:
        """Return a frame's observations in their encoding's type."""
        return frame.observations.view(self.settings.encoding.dtype)

    def seeds_from(self, seed: Any) -> list[int | None]:
        """A seed for each table, from a list of them or from the first."""
        if isinstance(seed, list | tuple | np.ndarray):
            if len(seed) != len(self):
                raise InvalidInput(f"expected one seed, or one for each of the {len(self)} tables, not {len(seed)}")
            return list(seed)
        if seed is None:
            return [None] * len(self)
        first = checked_seed(folded_seed(seed))
        return [(first + row) % (MAX_SEED + 1) for row in range(len(self))]

    def checked_actions(self, actions: Any) -> Array:
        """Check that there is a whole number for each table."""
        checked = whole_numbers("actions", actions)
        if len(checked) != len(self):
            raise InvalidInput(f"expected {len(self)} actions, one for each table, not {len(checked)}")
        return checked

    def check_ready(self) -> None:
        """Raise ResetNeeded unless episodes are in progress."""
        if not self.is_ready:
            raise ResetNeeded("call reset() first: no episode has begun, or the last step was cut short")

    def deal(self, row: int) -> Deal:
        """Return a copy of a table's deal."""
        self.check_ready()
        return deal_at(self.game, self.states, row)

    def view(self, row: int, player: int | None = None) -> View | None:
        """Return a player's view: by default the learner's, or else the mover's. None for one who sits out."""
        deal = self.deal(row)
        seat = int(self.rows["seat"][row]) if player is None else deal.players.index(player)
        return deal.view(seat) if seat < self.game.seats else None

    def legal_actions(self, row: int) -> dict[str, int]:
        """Return the action for each of a table's legal moves in words."""
        words = [] if self.ended()[row] else self.deal(row).legal_moves()
        rows, moves = np.full(len(words), row), np.array([spec_of(self.game).codes[word] for word in words], np.int64)
        actions = translated(self.states[rows], self.rows["order"][rows], moves, are_actions=False)
        return dict(zip(words, actions.tolist(), strict=True))

    def waiting(self, rows: Array) -> Waiting:
        """Return the movers' views and generators at some tables."""
        views, keys = empty_records(len(rows), self.states.dtype), np.empty(len(rows), np.int64)
        kernels.gather_views(self.states, self.rows, rows, views, keys)
        return Waiting(rows, ViewBatch(self.game, views), DiceBatch(keys))

    def _new_frame(self) -> Frame:
        return Frame(*self.settings.encoding.new_buffers(len(self.states)), np.zeros((len(self.states), self._columns)))

    def _run(self, actions: Array, frame: Frame) -> Frame:
        self.is_ready = False
        tables = self.states, self.rows, self.settings.templates, self._given, self.settings.setups, self._weights
        waiting = kernels.run(*tables, actions, *frame, self.reports, *self.final)
        if waiting < 0:
            self.is_ready = True
            raise self._refusal(-1 - waiting, int(actions[-1 - waiting]))
        while waiting:
            self._serve()
            waiting = kernels.run(*tables, _NO_ACTIONS, *frame, self.reports, *self.final)
        self.is_ready = True
        return frame

    def _serve(self) -> None:
        """Do what the compiled loop can't: ask the slower agents, tell them of deals, and call a reward function."""
        status = self.rows["status"]
        for number, runner in enumerate(self.settings.agents):
            if len(rows := np.flatnonzero((status == ASKING) & (self.rows["asked"] == number))):
                moves = runner.answer(self.waiting(rows), self.rows["playing"])
                runner.submit(partial(play_rows, self.game, self.states), rows, moves)
                status[rows] = PLAYING
        if len(ended := np.flatnonzero(status == SCORING)):
            for number, runner in enumerate(self.settings.agents if self.settings.setups["tells_agents"][0] else ()):
                players = (self.rows["agent_of"][ended] == number) @ (1 << np.arange(MAX_PLAYERS))
                runner.deals_ended(self.game, self.states, ended, players, self.rows["playing"])
            for row in ended.tolist() if self.settings.reward_function else ():
                self._call_reward(row)
            status[ended] = SCORED
        if len(stuck := np.flatnonzero(status == STUCK)):
            table = self.rows[stuck[0]]
            tried = "with these cards" if table["start"] == GIVEN_CARDS else f"in {table['tries']:,} episodes"
            raise InvalidInput(f"{tried} the learner never had a decision: try another seat, filter or agent")

    def _call_reward(self, row: int) -> None:
        settings, table, deal = self.settings, self.rows[row], deal_at(self.game, self.states, row)
        assert settings.reward_function is not None
        for seat, player in enumerate(deal.players[: self.game.seats]):
            if table["learner"] in (EVERYONE, player):
                reward = called_reward(settings.reward_function, deal, seat)
                if not settings.setups["is_strict"][0] and reward * settings.deals_each < settings.illegal_reward:
                    warnings.warn(
                        "an illegal action may pay better than your reward: lower illegal_reward", stacklevel=1
                    )
                table["earned"][player] += reward

    def _refusal(self, row: int, action: int) -> InvalidInput:
        place, actions = f"table {row}: " * (len(self) > 1), self.settings.encoding.actions
        if not 0 <= action < actions:
            return InvalidInput(f"{place}an action is a whole number from 0 to {actions - 1}, not {action}")
        orders = self.rows["order"][row : row + 1].copy()
        (move,) = translated(self.states[row : row + 1], orders, np.array([action]), are_actions=True).tolist()
        why = refusal(self.deal(row), move) if move >= 0 else "it stands for no card now"
        return IllegalMove(f"{place}action {action} is masked: {why}")

    def _read_options(self, options: Mapping[str, Any]) -> tuple[int, Array, int]:
        """Return how the episode begins, the deal or the templates that are given for it, and the seat."""
        game, settings = self.game, self.settings
        if not isinstance(options, Mapping):
            raise InvalidInput(f"options must be a dict, not {quoted(options)}")
        if not options:
            return USUAL, self._given, settings.seat
        shuffle: Any = game.deal  # type: ignore[attr-defined]
        known = [name for name in inspect.signature(shuffle).parameters if name not in ("seed", "cards")]
        known += ["moves"] + ["seat"] * (settings.seat != EVERYONE)
        for name in options:
            if name not in known:
                raise InvalidInput(unknown("option of reset", name, known))
        seat = settings.checked_seat(options["seat"]) if "seat" in options else settings.seat
        spec, place = spec_of(game), settings.place_in_match(options.get("standings"), options.get("deals_left"))
        others = [name for name in options if name not in ("seat", "standings", "deals_left")]
        if options.get("hands") is None and options.get("deck") is None:
            if others:
                raise InvalidInput(f"{others[0]} can only be given together with hands")
            if place is None:
                return USUAL, self._given, seat
            return GIVEN_STANDINGS, spec.templates_at(place, settings.cards), seat
        deal = shuffle(**{name: options[name] for name in others if name != "moves"})
        first = spec.place_in_match(None, game.match_length - 1) if settings.by_matches else None
        if place := place or settings.place or first:
            deal = spec.build_deal(spec.dealt_cards(deal), spec.match_entry(deal) | dict(place))
        play_all(deal, split_moves(game, options.get("moves", "")))
        return GIVEN_CARDS, states_of(deal), seat
