"""A trained network as an agent, and the bots that come with tricklab."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from tricklab.simulator import DiceBatch, Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.kernels import hide_from
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import one_of, real_number, switch, whole_number
from tricklab.simulator.support.files import FilePath, as_path

from ..core.agent import Agent, batch_limit_of, checksum_of
from ..core.decisions import phases_of
from ..core.goal import GOALS, MATCH
from ..search.monte_carlo import MonteCarlo
from .evaluator import Evaluator
from .forward import layers_of
from .inference import NOT_LEARNED, Manner
from .judging import evidence_in, with_evidence
from .kinds import evaluator_of, load_network
from .levels import LEVELS, read_level
from .network import SHIPPED, Network, StoredNetwork
from .outlook import EVERYONE
from .policies import NetworkBased
from .search import MAX_WORLDS, MOST_SEARCHES, SEARCH_VERSION, Search, usual_search
from .search_settings import SearchSettings

SHIPPED_NETWORKS = "net", "net@1", "net@2", "dmc@1"
_WORLDS_UNDER_NEW_SCORING = 64


def drawn_by(logits: Array, temperature: float) -> Array | None:
    """Return the softmax of each row of logits at a temperature, or None if a row has no move."""
    highest = logits.max(axis=1, keepdims=True)
    if not np.isfinite(highest).all():
        return None
    odds = np.exp((logits - highest) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def checked_temperature(temperature: float, worlds: int = 0) -> float:
    """Check a user's temperature for a policy that searches in so many worlds."""
    if real_number("temperature", temperature, 0, 1000) and worlds:
        raise InvalidInput("an agent that searches can't have a temperature, since the search chooses its moves")
    return float(temperature)


def require_worlds(worlds: int) -> None:
    """Refuse the settings of a search for an agent that searches in no worlds."""
    if not worlds:
        raise InvalidInput(
            "this agent doesn't search, so the settings of a search would do nothing: give it worlds, as in worlds=100"
        )


class Learned(NetworkBased):
    """An agent that plays a trained network's likeliest move, or searches with the network.

    If the network never met a kind of decision in training, the agent `mc` makes that decision for it. Give at most one
    of `level`, `blur` and `worlds`.

    Args:
        path: A network's file, or the folder of a training run, whose newest network is then used.
        level: "easy", "medium" or "hard". `calibrate` must have made these levels for the run.
        blur: How much the network is weakened by forgetting cards and misjudging moves, from 0 (the default) to 1.
        worlds: If it is above 0, the agent searches in up to this many sampled deals for a move.
        sensible: Whether to rule out obvious blunders when the network plays without search. With a level or a blur
            they are always ruled out.
        temperature: If it is above 0, moves are drawn from the softmax of the logits divided by this number. At 1 the
            network plays as it did in training. It can't be combined with a search.
        settings: The `SearchSettings` of the search.
        goal: "points", or "match" to play for first place. By default it is what the network was trained for.
        adapt: Whether it learns how its opponents play during a match. By default it does if it has been trained to,
            and has no blur.
        **changes: Fields of `SearchSettings`, such as `belief`. They override those in `settings`.

    Raises:
        InvalidInput: The file is missing or damaged, or the folder has no levels.
    """

    goal: str | None = None
    _adapt: bool | None = None
    _search: Search | None = None  # unless it is the usual one
    _is_careful = False  # it throws no certainty away, even without being sensible

    def __init__(
        self,
        path: FilePath,
        level: str | None = None,
        blur: float | None = None,
        worlds: int | None = None,
        sensible: bool = False,
        temperature: float = 0.0,
        settings: SearchSettings | None = None,
        goal: str | None = None,
        adapt: bool | None = None,
        **changes: Any,
    ) -> None:
        if (level is not None) + (blur is not None) + (worlds is not None) > 1:
            raise InvalidInput("give just one of level, blur and worlds")
        self.network, self._path = load_network(path), path
        if level is not None:
            blur, worlds = read_level(one_of("level", level, LEVELS), as_path(path), self.network)
        self.blur = 0.0 if blur is None else real_number("blur", blur, 0, 1)
        self.worlds = 0 if worlds is None else whole_number("worlds", worlds, 0, MAX_WORLDS)
        self.version = self.network.sha256[:12] + f"+blur{self.blur:g}" * (self.blur > 0)
        self.sensible = switch("sensible", sensible) or level is not None or self.blur > 0
        self.version += f"+worlds{self.worlds}+search{SEARCH_VERSION}" if self.worlds else "+sensible2" * self.sensible
        self.temperature = checked_temperature(temperature, self.worlds)
        self.version += f"+temperature{self.temperature:g}" * (self.temperature > 0)
        self._sha256 = self.network.sha256
        self._most_views = MOST_SEARCHES if self.worlds else None
        if search := Search.given(settings, changes):
            self._adopt(search)
        self._aim(goal, adapt)

    def _aim(self, goal: str | None, adapt: bool | None) -> None:
        if goal is not None:
            self.goal, can_learn = one_of("goal", goal, GOALS), isinstance(self.network, Network)
            if self.goal != self.network.goal:
                if not self.worlds and not (can_learn and self.network.encoding == "standings"):
                    raise InvalidInput(
                        f"this network can't be told to play for the {self.goal}: give it worlds to search in, or "
                        "train it with match_share"
                    )
                self.version = f"{self.version}+{self.goal}"
        if adapt is not None:
            if switch("adapt", adapt) and not self.network.adapts:
                raise InvalidInput("this network has not learned to adapt: train it with adapt_share")
            usual, self._adapt = self.network.adapts and not self.blur, adapt
            self.version = f"{self.version}{('+adapt' if adapt else '+fixed') * (adapt != usual)}"

    def _adapts(self, game: Game) -> bool:
        return self.network.adapts and not self.blur if self._adapt is None else self._adapt

    def _notes_after(self, game: Game, views: Array, notes: Array | None) -> Array:
        assert isinstance(self.network, Network)
        evidence = evidence_in(views, layers_of(self.network), len(game.move_words), phases_of(game, "bids"))
        return evidence if notes is None else with_evidence(notes, evidence)

    def _adopt(self, search: Search) -> None:
        require_worlds(self.worlds)
        self._search, self.thread_safe, self.version = search, search.thread_safe, f"{self.version}{search.version}"

    def _is_plain(self, game: Game) -> bool:
        is_changed = self.sensible or self.temperature or self.worlds or len(self.network.untrained_inputs)
        return not is_changed and self._knows_scoring(game)

    def _evaluator(self, game: Game) -> Evaluator:
        if game.name != self.network.game:
            raise InvalidInput(f"the network in {self._path} is for {self.network.game}, not for {game.name}")
        (evaluator := evaluator_of(game, self.network)).outlook.is_careful = self._is_careful
        if self.goal is not None:
            evaluator.outlook.for_match = EVERYONE * (self.goal == MATCH)
        return evaluator

    def prepare(self, game: Game) -> None:
        """Compile the agent's code, or raise InvalidInput if the network is for another game."""
        super().prepare(game)
        if self._adapts(game):
            hide_from(nothing := states_of(game.batch(0)), np.empty(0, np.int64))
            self._notes_after(game, nothing, None)
        if len(self.network.untrained_inputs):
            MonteCarlo().prepare(game)
        if self.worlds or not self._knows_scoring(game):
            (self._search or usual_search()).prepare(self._evaluator(game))

    def logits(self, views: Sequence[View]) -> Array:
        """Return the network's logits by [view, move code]. Illegal moves have -inf, as do any that it never considers.

        Raises:
            InvalidInput: In one of the views another seat is to move.
        """
        batch = ViewBatch.of(views)
        return self._evaluator(batch.game).logits(states_of(batch))

    def probabilities(self, views: ViewBatch) -> Array | None:
        """Return each move's probability by [view, move code], if the agent has a temperature.

        It returns None without a temperature, and if the logits alone don't decide the move. That is so for a
        `sensible` agent, and under a scoring that the network was not trained for.
        """
        batch = ViewBatch.of(views)
        is_plain = not self.sensible and self._knows_scoring(batch.game)
        return drawn_by(self.logits(batch), self.temperature) if self.temperature and is_plain else None

    def _knows_scoring(self, game: Game) -> bool:
        return self.network.knows_scoring(game)

    def _choose_knowing(self, game: Game, views: Array, keys: Array, notes: Array | None, moves: Array) -> None:
        evaluator, search = self._evaluator(game), self._search or usual_search()
        needs_outlooks = notes is not None or evaluator.outlook.for_match
        outlooks = evaluator.outlooks_with(views, notes) if needs_outlooks else None
        moves[:] = evaluator.choose(views, keys, Manner(self.blur, self.temperature, sensible=self.sensible), outlooks)
        if not self._knows_scoring(game):
            # Every level searches then. A weak one keeps its slips: the moves that its manner has changed.
            is_sharp = moves == evaluator.choose(views, keys, Manner(sensible=self.sensible), outlooks)
            worlds = max(self.worlds, _WORLDS_UNDER_NEW_SCORING)
            search.improve(evaluator, views, keys, worlds, moves, is_sharp, outlooks)
        elif self.worlds:
            search.improve(evaluator, views, keys, self.worlds, moves, outlooks=outlooks)
        if len(rows := np.flatnonzero(moves == NOT_LEARNED)):
            moves[rows] = MonteCarlo().act_codes(ViewBatch(game, views[rows]), DiceBatch(keys[rows]))


@cache
def shipped(
    game: str,
    level: str | None = None,
    worlds: int | None = None,
    name: str = "net",
    sees_jumps: bool = False,
    temperature: float = 0.0,
) -> Learned:
    """Return one of the bots that come with tricklab. Without a level or worlds it is the network alone.

    With `sees_jumps` it is shown the jumps of an auction even if its training has misled it about them.
    """
    if not (SHIPPED / game).is_dir():
        raise InvalidInput(f"tricklab comes with no networks for {game}")
    path = SHIPPED / game / ("" if name == "net" else f"{name}.safetensors")
    bot = Learned(path, level, worlds=worlds, temperature=temperature)
    bot._is_careful = name == "net"  # noqa: SLF001
    if sees_jumps:
        bot.network = replace(bot.network, facts={**bot.network.facts, "random_jumps": False})
    return bot


def network_named(name: FilePath, game: Game) -> StoredNetwork:
    """Load a network for a game from a file or a run's folder, or one of the SHIPPED_NETWORKS by its name."""
    network = shipped(game.name, name=str(name)).network if name in SHIPPED_NETWORKS else load_network(name)
    if network.game != game.name:
        raise InvalidInput(f"the network in {name} is for {network.game}, not for {game.name}")
    return network


def network_of(agent: Agent, game: Game) -> StoredNetwork | None:
    """Return the network that an agent plays by, if it has one."""
    if isinstance(agent, Shipped):
        return agent.bot_for(game).network
    return agent.network if isinstance(agent, Learned) else None


def is_lone_network(agent: Agent, game: Game) -> bool:
    """Tell whether an agent is one of our networks without a search, which then plays a view under any rules."""
    bot = agent.bot_for(game) if isinstance(agent, Shipped) else agent
    return type(bot) is Learned and not bot.worlds and not len(bot.network.untrained_inputs)


class Shipped(NetworkBased):
    """A bot that comes with tricklab, for whichever game it is asked to play. Its options are those of `Learned`."""

    _name = "net"
    _level: str | None = None
    _worlds: int | None = None
    _sees_jumps = False
    _temperature = 0.0
    _search: Search | None = None
    _goal: str | None = None
    _adapt: bool | None = None

    def __init__(self, temperature: float = 0.0, goal: str | None = None, adapt: bool | None = None) -> None:
        if checked_temperature(temperature):
            self._temperature = float(temperature)
        if goal is not None:
            self._goal = one_of("goal", goal, GOALS)
        if adapt is not None:
            self._adapt = switch("adapt", adapt)

    def bot_for(self, game: Game) -> Learned:
        """Return the agent that plays a game for it."""
        bot = shipped(game.name, self._level, self._worlds, self._name, self._sees_jumps, self._temperature)
        if self._search is not None:
            (bot := copy.copy(bot))._adopt(self._search)  # noqa: SLF001
        if self._goal is not None or self._adapt is not None:
            (bot := copy.copy(bot))._aim(self._goal, self._adapt)  # noqa: SLF001
        self.version, self._sha256, self._most_views = bot.version, checksum_of(bot), batch_limit_of(bot)
        return bot

    def _evaluator(self, game: Game) -> Evaluator:
        return self.bot_for(game)._evaluator(game)  # noqa: SLF001

    def _is_plain(self, game: Game) -> bool:
        return self.bot_for(game)._is_plain(game)  # noqa: SLF001

    def prepare(self, game: Game) -> None:
        self.bot_for(game).prepare(game)

    def logits(self, views: Sequence[View]) -> Array:
        return self.bot_for(ViewBatch.of(views).game).logits(views)

    def probabilities(self, views: ViewBatch) -> Array | None:
        return self.bot_for(ViewBatch.of(views).game).probabilities(views)

    def _adapts(self, game: Game) -> bool:
        return self.bot_for(game)._adapts(game)  # noqa: SLF001

    def _notes_after(self, game: Game, views: Array, notes: Array | None) -> Array:
        return self.bot_for(game)._notes_after(game, views, notes)  # noqa: SLF001

    def _choose_knowing(self, game: Game, views: Array, keys: Array, notes: Array | None, moves: Array) -> None:
        self.bot_for(game)._choose_knowing(game, views, keys, notes, moves)  # noqa: SLF001


class Net(Shipped):
    """The shipped network alone."""


class Easy(Shipped):
    """The shipped network, much weakened."""

    _level = "easy"


class Medium(Shipped):
    """The shipped network, a little weakened."""

    _level = "medium"


class Hard(Shipped):
    """The network with search. Fewer `worlds` than its own make it quicker and weaker. The rest is as for `Learned`."""

    def __init__(
        self,
        worlds: int | None = None,
        settings: SearchSettings | None = None,
        goal: str | None = None,
        adapt: bool | None = None,
        **changes: Any,
    ) -> None:
        super().__init__(goal=goal, adapt=adapt)
        self._level = "hard" if worlds is None else None
        self._worlds = None if worlds is None else whole_number("worlds", worlds, 0, MAX_WORLDS)
        if search := Search.given(settings, changes):
            self._search, self.thread_safe = search, search.thread_safe


def against_people(agent: Agent) -> Agent:
    """Return an agent as it plays at a table with people. One that searches and has no goal plays for first place."""
    if isinstance(agent, Hard) and agent._goal is None:  # noqa: SLF001
        (agent := copy.copy(agent))._goal = MATCH  # noqa: SLF001
    elif isinstance(agent, Learned) and agent.worlds and agent.goal is None:
        (agent := copy.copy(agent))._aim(MATCH, None)  # noqa: SLF001
    return agent
