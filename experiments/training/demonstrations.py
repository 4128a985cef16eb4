"""The moves that imitation learns from: an agent's in self-play, or those of recorded games."""

import math
import os
import zlib
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch

from tricklab.agents import Agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.agents.neural.outlook import EVERYONE, Outlook
from tricklab.envs.self_play import SelfPlay
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, copy_records, join_records, scratch
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.model.moves import legal_masks

from ..data.decisions import Selection
from ..data.unrolling import Unrolled, unrolled, warn_of_skipped
from .algorithm import Schedule
from .buffer import RolloutBuffer
from .config import Settings
from .decisions import Reading, note_decision, reading_of
from .interface import Interface
from .minibatch import Minibatch
from .model import ActorCritic
from .rollout import Rollout
from .sources import Source
from .templates import mixed_templates

_JUDGED_AT_ONCE = 2048
_HELD_OUT_SHARE = 10  # one deal in so many
_MOST_HELD_OUT = 10_000  # decisions
_HELD_OUT_TABLES = 32  # few, so that an agent's held-out decisions come from many whole deals


class Examples(NamedTuple):
    """Decisions that had an alternative. The arrays have a row for each."""

    states: Array  # with all cards
    moves: Array
    deals: int  # that they come from

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        """Return several as one."""
        states, moves, deals = zip(*parts, strict=True)
        return cls(join_records(states), np.concatenate(moves), sum(deals))


@kernel
def _note_examples(
    states: Array, moves: Array, reading: Reading, solver: Any, observation: Array, mask: Array, buffer: RolloutBuffer
) -> None:
    outlook = scratch(Outlook)
    # Whatever the teacher has made of the standings is learned too, unless the network will play without them.
    outlook.for_match = EVERYONE * (len(observation) == reading.observed)
    for row in range(len(states)):
        note_decision(states[row], outlook, reading, solver, observation, mask, buffer, row)
        decision = buffer.decisions[row]
        decision.sampled = decision.listed - 1  # a jump that is not listed counts as the next bid, which comes last
        for place in range(decision.listed):
            decision.sampled = place if buffer.choices[decision.first + place].move == moves[row] else decision.sampled


def as_buffer(interface: Interface, examples: Examples) -> RolloutBuffer:
    """Return examples as if they had been played."""
    (states, moves, _), encoding = examples, interface.encoding
    buffer = RolloutBuffer.empty(interface, len(moves), int(legal_masks(interface.game, states).sum()) + MAX_CHOICES)
    rows = np.empty(interface.inputs, np.int8), np.empty(encoding.actions, np.int8)
    solver = training_spec_of(interface.game.name).solver()
    _note_examples(states, moves.astype(np.int64), reading_of(interface), solver, *rows, buffer)
    return buffer._replace(choices=buffer.choices[: buffer.decisions["listed"].sum()])


class Demonstrations(Source):
    """An endless supply of examples.

    Attributes:
        held_out: Examples from deals that `draw` never gives.
        position: What a run stores, so that it goes on from the same place.
    """

    held_out: Examples
    position = 0

    def __init__(self, interface: Interface, settings: Settings) -> None:
        self._interface, self._wanted = interface, settings.num_envs * settings.num_steps

    @abstractmethod
    def draw(self, wanted: int) -> Examples:
        """Return about so many decisions."""

    def compile(self, model: ActorCritic) -> None:
        """Run each kernel once, so that compiling doesn't count as training time."""
        as_buffer(self._interface, Examples(self.held_out.states[:1], self.held_out.moves[:1], 0))

    def take(self, model: ActorCritic, schedule: Schedule) -> list[Rollout]:
        """Return the next examples."""
        buffer = as_buffer(self._interface, examples := self.draw(self._wanted))
        return [Rollout(buffer, np.bitwise_or.reduce(buffer.inputs), examples.deals)]

    @torch.inference_mode()
    def accuracy(self, model: ActorCritic) -> list[dict[str, Any]]:
        """Return for each kind of decision how often the model's favourite is the move of a held-out example."""
        buffer, phases = as_buffer(self._interface, self.held_out), self.held_out.states["phase"]
        chunks = np.array_split(np.arange(len(phases)), -(-len(phases) // _JUDGED_AT_ONCE))
        is_right = torch.cat([Minibatch(model, buffer.take(rows)).is_favourite for rows in chunks]).cpu().numpy()
        return [
            {"kind": kind, "decisions": len(own), "accuracy": round(float(own.mean()), 4)}
            for phase, kind in enumerate(spec_of(self._interface.game).phases)
            if len(own := is_right[phases == phase])
        ]


class _OpenTables(SelfPlay):
    """Self-play on deals from some templates, which shows all their cards. Its actions are the moves' codes."""

    def __init__(self, game: Game, templates: Array, size: int, seed: int) -> None:
        super().__init__(game, size, observation="full", skip_forced=True)
        self._tables.settings.templates = templates
        self.reset(seed)

    def examples(self, agent: Agent, wanted: int) -> Examples:
        """Let an agent play on at every table."""
        parts = []
        for _ in range(math.ceil(wanted / len(self))):
            states, moves = copy_records(self._tables.states), self.actions_of(agent)
            parts.append(Examples(states, moves, int(self.step(moves).ended.sum())))
        return Examples.joined(parts)


class FromAgent(Demonstrations):
    """An agent that plays every seat of fresh deals."""

    def __init__(self, interface: Interface, settings: Settings, agent: Agent, rng: np.random.Generator) -> None:
        super().__init__(interface, settings)
        game, self._agent, templates = interface.game, agent, mixed_templates(interface.game, settings, rng)
        self._tables = _OpenTables(game, templates, settings.num_envs, int(rng.integers(2**62)))
        others = _OpenTables(game, templates, _HELD_OUT_TABLES, 2**62)
        self.held_out = others.examples(agent, min(self._wanted, _MOST_HELD_OUT))

    def draw(self, wanted: int) -> Examples:
        """Play on at every table."""
        return self._tables.examples(self._agent, wanted)


class FromRecords(Demonstrations):
    """Recorded games, read again and again. Of `size` processes, each takes every `size`th part."""

    def __init__(
        self, interface: Interface, settings: Settings, selection: Selection, position: int, rank: int, size: int
    ) -> None:
        super().__init__(interface, settings)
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
                f"{os.fspath(selection.source)} has {found:,} decisions to imitate, in too few deals: one deal in "
                f"{_HELD_OUT_SHARE} is held out for validation, and both parts need some decisions"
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
            yield Examples(part.states.take(rows), part.moves[rows], int(is_wanted.sum()))


def _are_held_out(part: Unrolled) -> Array:
    """Tell for each game, by its cards alone: a tournament plays each deal several times."""
    cards = (found.script.start["hands"].astype("<i8").tobytes() for found in part.games)
    return np.array([zlib.crc32(dealt) % _HELD_OUT_SHARE == 0 for dealt in cards], np.bool_)
