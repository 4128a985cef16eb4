"""Recorded games as training data."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from tricklab.envs.self_play import hidden_cards_of
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import ENCODINGS, Encoding
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import one_of, quoted, real_number, switch
from tricklab.simulator.support.files import FilePath
from tricklab.simulator.support.names import name_key

from .unrolling import Unrolled, unrolled


class DecisionBatch(NamedTuple):
    """A batch of recorded decisions in the order in which they were made. Each array has a row for each decision.

    A batch never mixes Skat and Ascenseur.

    Attributes:
        observations: The observation of the player who was to move.
        masks: The action mask, with 1 for each legal action.
        actions: The move that was made, as an action of the chosen encoding.
        seats: That player's seat.
        deals: The number of the deal among those read from the source, counted from 0.
        players: That player's name, or None if the record has none. Where a bot moved for a person, it is "stand-in".
        scores: That player's score in the deal, or NaN if the record doesn't tell.
        hidden_cards: Where every card lay, as `SelfPlay.hidden_cards` gives it. It is None unless it was asked for.
    """

    observations: Array
    masks: Array
    actions: Array
    seats: Array
    deals: Array
    players: Array
    scores: Array
    hidden_cards: Array | None


def _as_words(name: str, value: object) -> Collection[str] | None:
    words = [value] if isinstance(value, str) else value
    if words is not None and (not isinstance(words, Collection) or not all(isinstance(x, str) for x in words)):
        raise InvalidInput(f"{name} must be text or a list of texts, not {quoted(value)}")
    return words


class Selection(NamedTuple):
    """A source of recorded games, and which of its moves are wanted. None stands for all."""

    source: FilePath
    players: Collection[str] | None = None  # by `name_key`
    min_rating: float | None = None
    phases: Collection[str] | None = None

    def rows_of(self, part: Unrolled, skipped: Counter[str]) -> Array:
        """Return the moves that pass the filters. Any other is counted under the first that it fails."""
        tests = {"moves that the rules don't allow": part.is_legal}
        if self.players is not None:
            names = part.players.tolist()
            fitting = {name for name in set(names) if name is not None and name_key(name) in self.players}
            tests["moves of other players"] = np.array([name in fitting for name in names], np.bool_)
        if self.min_rating is not None:
            tests["moves of players without that rating"] = part.of_movers("ratings", np.float64) >= self.min_rating
        if self.phases is not None:
            known = spec_of(part.game).phases
            codes = [known.index(one_of("phase", phase, known[:-1])) for phase in self.phases]
            tests["moves in other phases"] = np.isin(part.states["phase"], codes)
        wanted = np.ones(len(part.moves), np.bool_)
        for reason, passes in tests.items():
            skipped += Counter({reason: int((wanted & ~passes).sum())})
            wanted &= passes
        return np.flatnonzero(wanted)


class Decisions:
    """What `decisions` returns. Each pass over it reads the source again, and yields `DecisionBatch`es.

    Attributes:
        selection: The source and the filters, which is what `train` takes from it as its `data`.
        skipped: What the latest pass has left out so far, counted by the reason.
    """

    def __init__(self, selection: Selection, observation: str, skip_forced: bool, hidden_cards: bool) -> None:
        self.selection, self._observation = selection, observation
        self._skips_forced, self._has_hidden_cards, self.skipped = skip_forced, hidden_cards, Counter[str]()

    def __iter__(self) -> Iterator[DecisionBatch]:
        self.skipped = Counter()
        for part in unrolled(self.selection.source, self.skipped):
            if len((batch := self._batch(part)).actions):
                yield batch

    def _batch(self, part: Unrolled) -> DecisionBatch:
        rows = self.selection.rows_of(part, self.skipped)
        views = part.views.take(rows)
        observations, masks, orders = Encoding(type(part.game), self._observation).encode(views)
        batch = DecisionBatch(
            observations,
            masks,
            translated(views, orders, part.moves[rows], are_actions=False),
            part.seats[rows],
            part.deals[rows],
            part.players[rows],
            part.of_movers("scores", np.float32)[rows],
            hidden_cards_of(part.game, part.states.take(rows), orders) if self._has_hidden_cards else None,
        )
        if not self._skips_forced:
            return batch
        has_choice = np.count_nonzero(masks, axis=1) > 1
        self.skipped += Counter({"forced moves": int((~has_choice).sum())})
        return DecisionBatch._make(None if column is None else column[has_choice] for column in batch)


def decisions(
    source: FilePath,
    observation: str = "compact",
    *,
    player: str | Collection[str] | None = None,
    min_rating: float | None = None,
    phase: str | Collection[str] | None = None,
    skip_forced: bool = False,
    hidden_cards: bool = False,
) -> Decisions:
    """Stream the decisions of recorded games as training data, in constant memory.

    Iterating over the result reads the source, and yields a `DecisionBatch` for up to 128 deals at a time.

    Args:
        source: A file of ISS or tricklab records, or a tournament's folder.
        observation: The encoding: "compact", "extended", "standings" or "full".
        player: Keep only the moves of the player with this name, or of those in a list of names. In a tournament the
            names are the agents' labels.
        min_rating: Keep only the moves of players whose rating in the ISS record is at least this.
        phase: Keep only the moves of this phase, such as "bid" or "play", or of those in a list of phases.
        skip_forced: Whether to leave out moves that had no alternative.
        hidden_cards: Whether to add where all cards lay. Use that as labels, and never as a policy's input.

    Raises:
        InvalidInput: An argument is not allowed. A source that can't be read raises it at the first batch.
    """
    if not isinstance(source, str | os.PathLike):
        raise InvalidInput(f"source must be the name of a file or a folder, not {quoted(source)}")
    selection = Selection(
        source,
        None if (names := _as_words("player", player)) is None else sorted(map(name_key, names)),
        None if min_rating is None else real_number("min_rating", min_rating, -(10**9), 10**9),
        _as_words("phase", phase),
    )
    return Decisions(
        selection,
        one_of("observation", observation, ENCODINGS),
        switch("skip_forced", skip_forced),
        switch("hidden_cards", hidden_cards),
    )
