"""The moves that imitation learns from: an agent's in self-play, or those of recorded games."""

import math
import os
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.decisions import phases_of
from tricklab.envs.self_play import MixedSelfPlay, hidden_cards_of
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.model.moves import legal_masks

from ..data.decisions import Selection
from ..data.unrolling import Unrolled, unrolled, warn_of_skipped
from .buffer import RolloutBuffer
from .config import Settings
from .decisions import DECISION, Interface
from .rollout import mixed_templates

_HELD_OUT_SHARE = 10  # one deal in so many
_MOST_HELD_OUT = 10_000  # decisions
_HELD_OUT_TABLES = 32  # few, so that an agent's held-out decisions come from many whole deals


class Examples(NamedTuple):
    """Decisions that had an alternative. The arrays have a row for each."""

    states: Array  # with all cards
    views: Array
    moves: Array
    deals: int  # that they come from

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        """Return several as one."""
        states, views, moves, deals = zip(*parts, strict=True)
        return cls(join_records(states), join_records(views), np.concatenate(moves), sum(deals))


def as_buffer(interface: Interface, examples: Examples) -> RolloutBuffer:
    """Return examples as if they had been played. To our network, a jump in an auction counts as the next bid."""
    states, views, moves, deals = examples
    encoded, decisions = interface.encoding.encode(views), np.zeros(len(views), DECISION)
    choices = interface.note_choices(views, encoded, decisions, np.empty(len(views), np.int64))
    outputs = np.minimum(translated(views, encoded.orders, moves, are_actions=False), interface.outputs - 1)
    decisions["sampled"] = np.flatnonzero(choices["output"] == outputs.repeat(decisions["listed"])) - decisions["first"]
    return RolloutBuffer(
        observations=encoded.observations,
        hidden_cards=hidden_cards_of(interface.game, states, encoded.orders),
        decisions=decisions,
        values=np.zeros(len(views), np.float32),
        advantages=np.zeros(len(views), np.float32),
        is_contract=phases_of(interface.game, "bids") >> views["phase"].astype(np.int64) & 1 == 1,
        choices=choices,
        rows=np.arange(len(views)),
        met_inputs=interface.met_inputs(views, encoded.observations),
        deals=deals,
    )


class Demonstrations(ABC):
    """An endless supply of examples.

    Attributes:
        held_out: Examples from deals that `draw` never gives.
        position: What a run stores, so that it goes on from the same place.
    """

    held_out: Examples
    position = 0

    @abstractmethod
    def draw(self, wanted: int) -> Examples:
        """Return about so many decisions."""


class FromAgent(Demonstrations):
    """An agent that plays every seat of fresh deals."""

    def __init__(self, interface: Interface, settings: Settings, agent: Agent, rng: np.random.Generator) -> None:
        game, self._agent = interface.game, agent
        templates = mixed_templates(game, settings, rng)
        self._envs, others = (MixedSelfPlay(game, templates, n, "full") for n in (settings.num_envs, _HELD_OUT_TABLES))
        self._envs.reset(seed=int(rng.integers(2**62)))
        others.reset(seed=2**62)
        self.held_out = self._play(others, min(settings.num_envs * settings.num_steps, _MOST_HELD_OUT))

    def draw(self, wanted: int) -> Examples:
        """Play on at every table."""
        return self._play(self._envs, wanted)

    def _play(self, envs: MixedSelfPlay, wanted: int) -> Examples:
        parts = []
        for _ in range(math.ceil(wanted / len(envs))):
            states, views, moves = envs.states(), states_of(envs.views()), envs.actions_of(self._agent)
            parts.append(Examples(states, views, moves, int(envs.step(moves).ended.sum())))
        return Examples.joined(parts)


class FromRecords(Demonstrations):
    """Recorded games, read again and again. Of `size` processes, each takes every `size`th part."""

    def __init__(self, interface: Interface, selection: Selection, position: int, rank: int, size: int) -> None:
        self._game, self._selection = interface.game, selection
        held_out, is_whole, self._skipped = list[Examples](), True, Counter[str]()
        for examples in self._one_pass(is_held_out=True):
            held_out.append(examples)
            if sum(len(part.moves) for part in held_out) >= _MOST_HELD_OUT:
                is_whole = False
                break
        warn_of_skipped(selection.source, self._skipped)
        self.held_out = Examples.joined(held_out)
        # A small source is kept in memory, and given whole.
        self._kept = Examples.joined(list(self._one_pass(is_held_out=False))) if is_whole else None
        self._parts = islice(self._endless(position), rank, None, size)
        self.position = position
        if self._kept is not None and not (len(self._kept.moves) and len(self.held_out.moves)):
            found = len(self._kept.moves) + len(self.held_out.moves)
            raise InvalidInput(
                f"{os.fspath(selection.source)} has {found:,} such decisions, in too few deals to learn from most "
                f"and hold one in {_HELD_OUT_SHARE} out"
            )

    def draw(self, wanted: int) -> Examples:
        """Read on."""
        if self._kept is not None:
            return self._kept
        parts = [next(self._parts)]
        while sum(len(part.moves) for part in parts) < wanted:
            parts.append(next(self._parts))
        return Examples.joined(parts)

    def _endless(self, skipped: int) -> Iterator[Examples]:
        while True:
            for position, examples in islice(enumerate(self._one_pass(is_held_out=False), 1), skipped, None):
                self.position = position
                yield examples
            skipped = 0

    def _one_pass(self, is_held_out: bool) -> Iterator[Examples]:
        for part in unrolled(self._selection.source, self._skipped):
            if part.game.name != self._game.name:
                source = os.fspath(self._selection.source)
                raise InvalidInput(f"{source} holds games of {part.game.name}, and this run is of {self._game.name}")
            rows, is_wanted = self._selection.rows_of(part, Counter()), _are_held_out(part) == is_held_out
            has_choice = np.count_nonzero(legal_masks(part.game, part.views), axis=1) > 1
            rows = rows[has_choice[rows] & is_wanted[part.owners[rows]]]
            yield Examples(part.states.take(rows), part.views.take(rows), part.moves[rows], int(is_wanted.sum()))


def _are_held_out(part: Unrolled) -> Array:
    """Tell for each game, by its cards alone: a tournament plays each deal several times."""
    cards = (found.script.start["hands"].astype("<i8").tobytes() for found in part.games)
    return np.array([zlib.crc32(dealt) % _HELD_OUT_SHARE == 0 for dealt in cards], np.bool_)
