"""A small game's whole tree: its size, which is counted first, and what can be read off it."""

from typing import Any, NamedTuple

import numpy as np

from tricklab.agents import TabularAgent
from tricklab.envs.rewards import REWARDS
from tricklab.simulator import DealBatch, Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.struct import Array, empty_records
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.support.errors import one_of, quoted, whole_number

from ..support.terminal import progress_bar
from .passes import respond, write_reaches, write_values
from .walk import DONE, NO_ROOM_FOR_SETS, Counts, Frame, InformationSet, Sequence, Written, walk_deals

MAX_ENDINGS, MAX_SETS = 50_000_000, 4_000_000
_PROBES, _DEPTH = 256, 128
_ENDINGS_AT_ONCE = 1_000_000  # so that Ctrl-C is soon heard


class Size(NamedTuple):
    """How large a game is."""

    cards: int  # in each hand
    deals: int
    endings: float  # the ways in which it can go, as an estimate


def size_of(game: Game, cards: int | None) -> Size:
    """Count a game's deals, and estimate its endings by Knuth's method: the mean product of the numbers of legal moves
    along random paths. Without `cards` it is the largest round of the schedule.
    """
    if not isinstance(game, Game):
        raise InvalidInput(
            f"game must be a rule set such as Ascenseur(players=2, suits=2, ranks=4), not {quoted(game)}"
        )
    batch = DealBatch(game, spec_of(game).one_template(cards), _PROBES, 0, length=1)
    first, paths, rng = batch[0], np.ones(_PROBES), np.random.default_rng(0)
    deals = spec_of(game).count_deals(states_of(first)[0])
    while not batch.is_over:
        rows, views, _ = batch.waiting()
        masks = views.masks()
        paths[rows] *= masks.sum(axis=1)
        batch.play(rows, (masks * (1 + rng.random(masks.shape))).argmax(axis=1))
    return Size(len(first.hands[0]), deals, deals * float(paths.mean()))


def checked_size(game: Game, cards: int | None, is_symmetric: bool, limit: int = MAX_ENDINGS) -> Size:
    """Return the size of the tree that would be built, or raise InvalidInput if that is beyond the limit."""
    size = size_of(game, cards)
    endings = size.endings / (spec_of(game).symmetries if is_symmetric else 1)
    if endings > whole_number("max_endings", limit, 1, 10**10):
        about = f"{endings:.1e}" if endings > 1e12 else f"{float(f'{endings:.2g}'):,.0f}"
        raise InvalidInput(
            f"this game is too large for an exact answer: with hands of {size.cards} it has {size.deals:,} deals, and "
            f"its tree would have about {about} endings. The limit is {limit:,}: try Ascenseur with fewer "
            "players, cards, suits or ranks"
        )
    return size._replace(endings=endings)


class Values(NamedTuple):
    """What a strategy is worth, by seat."""

    own: Array
    best: Array  # to the seat's best response
    responses: Array  # those of all seats, as one strategy


class Tree:
    """A game in sequence form. A symmetric tree has one of the deals that differ only in the names of their suits.

    Attributes:
        nodes: How many decisions and endings it has.
    """

    def __init__(
        self,
        game: Game,
        cards: int | None,
        reward: str,
        is_symmetric: bool,
        progress: bool = False,
        limit: int = MAX_ENDINGS,
    ) -> None:
        code, size = REWARDS.index(one_of("reward", reward, REWARDS)), checked_size(game, cards, is_symmetric, limit)
        self.game, self.cards, self.is_symmetric, self._unit = (
            game,
            size.cards,
            is_symmetric,
            size.deals * (game.players - 1),
        )
        self.asked_cards, self._templates = cards, spec_of(game).one_template(cards)
        room = int(1.5 * size.endings) + 10_000  # memory that is not written costs nothing
        while (written := self._walk(size, code, room, progress)) is None:
            room *= 2
        self.sets, self.views, self.sequences, self._lasts, self._payoffs = written
        self.owners = np.r_[-1, np.arange(len(self.sets)).repeat(self.sets["stop"] - self.sets["first"])]

    def _walk(self, size: Size, reward: int, room: int, progress: bool) -> Written | None:
        """Return the tree's arrays, or None if they need more room."""
        templates, sets = self._templates, min(room, MAX_SETS)
        tree = Written(
            empty_records(sets, InformationSet.dtype),
            empty_records(sets, templates.dtype),
            empty_records(sets * (size.cards + 1) + 1, Sequence.dtype),
            *(np.empty((room, self.game.seats), kind) for kind in (np.int32, np.float32)),
        )
        stack, slots = (
            (np.zeros(_DEPTH, x) for x in (templates.dtype, Frame.dtype)),
            np.zeros(2 << sets.bit_length(), np.int32),
        )
        counts: Any = Counts.zeroed()
        counts.sequences, step = 1, max(int(_ENDINGS_AT_ONCE * size.deals / size.endings), 1)
        given: Any = self.is_symmetric, reward, *stack, slots, tree, counts
        with progress_bar("walking the game", size.deals, progress) as advance:
            for first in range(0, size.deals, step):
                if (status := walk_deals(templates, first, min(first + step, size.deals), *given)) != DONE:
                    if status == NO_ROOM_FOR_SETS and sets == MAX_SETS:
                        raise InvalidInput(
                            f"this game has more than the limit of {MAX_SETS:,} information sets: "
                            "try fewer players, cards, suits or ranks"
                        )
                    return None
                advance(step)
        self.nodes = int(counts.decisions + counts.endings)
        lengths = counts.sets, counts.sets, counts.sequences, counts.endings, counts.endings
        return Written(*(part[:length] for part, length in zip(tree, lengths, strict=True)))

    def views_of(self, sets: Array) -> ViewBatch:
        """Return a view of each of some information sets."""
        return ViewBatch(self.game, self.views.take(sets))

    def reaches(self, strategy: Array) -> Array:
        """Return the probability with which its seat makes all the moves of each sequence."""
        reaches = np.empty(len(self.sequences))
        for seat in range(self.game.seats):
            write_reaches(self.sets, strategy, seat, reaches)
        return reaches

    def write_values(self, reaches: Array, seat: int, values: Array) -> None:
        """Write a seat's counterfactual values by sequence, in the tree's own unit."""
        write_values(self._lasts, self._payoffs, reaches, seat, values)

    def values(self, strategy: Array) -> Values:
        """Return what a strategy is worth to each seat, in reward a deal, and what each could get against it."""
        reaches, (values, responses) = self.reaches(strategy), np.zeros((2, len(strategy)))
        own, best = np.empty((2, self.game.seats))
        for seat in range(self.game.seats):
            self.write_values(reaches, seat, values)
            own[seat] = (values * reaches).sum()
            respond(self.sets, seat, values, responses)
            best[seat] = values[0]
        return Values(own / self._unit, best / self._unit, responses)

    def table_of(self, strategy: Array) -> tuple[Game, int, bool, Array, Array]:
        """Return the arguments of the `TabularAgent` that plays a strategy."""
        moves = self.sequences[1:]
        return self.game, self.cards, self.is_symmetric, moves["key"], strategy[1:] / moves["alike"]

    def agent_of(self, strategy: Array) -> TabularAgent:
        """Return the agent that plays a strategy."""
        return TabularAgent(*self.table_of(strategy))
