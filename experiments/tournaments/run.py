"""The `tournament` function: checks what it is given, and gathers the shards from the disk or from an executor."""

import inspect
import operator
import os
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, tee
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from tricklab.agents import Agent, External
from tricklab.agents.identity import as_before_play, identity_of
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import one_of, quoted, whole_number
from tricklab.simulator.support.files import FilePath, as_path, claimed
from tricklab.simulator.support.system import join_command

from ..support.compiling import compile_steps, second_core, steps_for
from ..support.terminal import progress_bar
from ..support.workers import checked_workers
from .config import MAX_AGENTS, MAX_DEALS, TournamentConfig
from .entrants import Entrant, enter
from .executors import Finished, on_cluster, on_this_machine
from .plan import SEATINGS, Plan, pairings, usual_rivals
from .result import TournamentResult
from .standings import Standings
from .stopping import Stopping
from .summary import summarise

if TYPE_CHECKING:
    from .store import Store

DEFAULT_DEALS, DEFAULT_MOST_DEALS = 1000, 1_000_000


def tournament(
    game: Game,
    agents: Sequence[str | Agent],
    deals: int | None = None,
    seed: int = 0,
    *,
    matches: int | None = None,
    cards: int | None = None,
    anchor: str | None = None,
    rivals: int | None = None,
    seating: str = "pairs",
    until_decided: bool = False,
    gap: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    precision: float | None = None,
    on_fault: str = "stop",
    timeout: float | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    processes: bool | None = None,
    cluster: Any = None,
    progress: bool = True,
) -> TournamentResult:
    """Rate agents against each other on duplicate deals.

    Each deal is played several times with the agents in different seats, so that the luck of the cards cancels.
    docs/methods/ratings.md explains the method.

    Args:
        game: The rule set.
        agents: From 2 to 256 agents, or their names as for `load_agent`.
        deals: The number of different deals; 1,000 by default. If the rules need matches, it is rounded up to whole
            matches, and to at least two. With `until_decided` or `precision` it is the most that are played, a million
            by default.
        seed: The seed of the cards and of the agents' random numbers. The same seed gives the same result, with any
            number of workers.
        matches: Play this many whole matches, in place of `deals`.
        cards: In Ascenseur, one size of hand for all deals.
        anchor: The label of the agent whose rating is set to 0. By default the mean of the ratings is 0.
        rivals: How many others each agent meets; by default all, or 6 in a field of over 10.
        seating: With "pairs", two agents share the seats of each table. With "mixed", every seat has a different agent,
            as far as there are enough agents.
        until_decided: Stop as soon as every pair has a verdict: either one agent is better, or any lead is smaller than
            `gap`.
        gap: With `until_decided`, the smallest lead that matters, in points per deal; 1 by default.
        alpha: With `until_decided`, the accepted probability of naming a false winner; 0.05 by default.
        beta: With `until_decided`, the accepted probability of missing a lead of `gap`; 0.05 by default.
        precision: Stop as soon as every pair's interval reaches at most this many points per deal to either side.
        on_fault: What happens if an outside program crashes, hangs or moves illegally: "stop" ends the tournament, and
            with "forfeit" the program forfeits that deal.
        timeout: The seconds that an outside program may take for a move; 10 by default.
        out: A folder in which every deal is stored. If the tournament is interrupted, the same call continues it.
        workers: The number of threads or processes; by default one for each core.
        processes: Whether the workers are processes. By default they are if that looks quicker.
        cluster: A Dask client, or its scheduler's address, to play on.
        progress: Whether to show a progress bar in a terminal.

    Raises:
        InvalidInput: An argument is not allowed, or `out` holds another tournament.
        AgentError: An agent has raised an error, or moved illegally.

    Example:
        >>> from tricklab.simulator import Skat
        >>> tournament(Skat(), ["random", "heuristic"], deals=100).ratings.agent.tolist()
        ['heuristic', 'random']
    """
    return _play(SimpleNamespace(**locals()))


def lead_of(agent: str | Agent, rival: str | Agent, *, is_alone: bool = False, **arguments: Any) -> dict[str, float]:
    """Return an agent's `lead` over a rival, with its `low` and `high`. The arguments are those of `tournament`.

    If it `is_alone`, the rival has all the other seats of every table. With `matches` there are `match_wins` too.
    """
    found = _play(_with_defaults(agents=[agent, rival], **arguments), is_alone).to_dict()
    (row,) = found["line_ups" if is_alone else "pairs"]
    lead = {"lead": row["diff"], "low": row["low"], "high": row["high"]}
    if arguments.get("matches"):
        lead["match_wins"] = next(own["match_wins"] for own in found["ratings"] if own["agent"] == row["a"])
    return lead


def _play(asked: SimpleNamespace, is_alone: bool = False) -> TournamentResult:
    out, cluster, workers = asked.out, asked.cluster, checked_workers(asked.workers)
    with ExitStack() as stack:
        config, entrants = _set_up(stack, asked)
        plan, store = replace(config.plan, is_alone=is_alone), None
        config = replace(config, plan=plan)

        def executor(shards: Iterator[range], advance: Callable[[int], None]) -> Generator[Finished, None, None]:
            if cluster is not None:
                return on_cluster(plan, entrants, shards, cluster=cluster, advance=advance)
            return on_this_machine(plan, entrants, shards, workers=workers, processes=asked.processes, advance=advance)

        if out is not None:
            from .store import Store

            stack.enter_context(claimed(as_path(out)))
            identities = [stack.enter_context(as_before_play(partial(identity_of, x.agent))) for x in entrants]
            config = replace(config, agents=[*map(operator.or_, config.agents, identities)])
            store = Store(as_path(out), plan)
            store.begin(config, partial(executor, advance=lambda _: None))
        advance = stack.enter_context(progress_bar("playing", plan.playings // len(plan.tables), asked.progress))
        standings = Standings(config, keeps_games=store is None)
        for finished in stack.enter_context(closing(_gather(plan, store, partial(executor, advance=advance), advance))):
            if standings.add(*finished):
                break
    return TournamentResult(standings, store)


KEYWORDS = tuple(inspect.signature(tournament).parameters)
"""The arguments of `tournament`. Experiment files and the command line take their lists from here."""

EXECUTION_KEYWORDS = ("out", "workers", "processes", "cluster", "progress")
"""Those that have no bearing on the result."""


def _set_up(stack: ExitStack, asked: SimpleNamespace) -> tuple[TournamentConfig, list[Entrant]]:
    """Check the arguments of `tournament`, and load the agents. `stack` will end any programs among them."""
    game, keeps_moves = asked.game, asked.out is not None
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    stopping = Stopping.checked(asked.until_decided, asked.gap, asked.alpha, asked.beta, asked.precision)
    observations, by_matches = _observations(game, asked.deals, asked.matches, stopping)
    seed = whole_number("seed", asked.seed, 0, MAX_SEED)
    forfeits = one_of("on_fault", asked.on_fault, ("stop", "forfeit")) == "forfeit"
    if (seating := one_of("seating", asked.seating, SEATINGS)) == "mixed" and asked.rivals is not None:
        raise InvalidInput("at mixed tables every agent meets all others, so rivals can't be chosen")
    if (cards := asked.cards) is not None:
        spec_of(game).templates(by_matches, cards)  # refuses a size that can't be played
        cards = int(cards)
    steps = ["batches", *["matches"] * by_matches, *["texts"] * keeps_moves]
    with second_core(game, [*steps_for(asked.agents), *steps]):
        entrants = enter(asked.agents, game, asked.timeout)
        compile_steps(game, steps + ["positions"] * any(entrant.reads_words for entrant in entrants))
    for entrant in entrants:
        if isinstance(entrant.agent, External):
            stack.callback(entrant.agent.close)
    labels = tuple(entrant.label for entrant in entrants)
    rivals = len(labels) - 1 if seating == "mixed" else _rivals(len(labels), asked.rivals)
    pairs = pairings(len(labels), rivals)
    plan = Plan(game, labels, pairs, seed, observations, by_matches, cards, forfeits, keeps_moves, seating=seating)
    facts = [entrant.facts for entrant in entrants]
    by_spec = (
        x.label for x in entrants if asked.anchor not in labels and x.spec is not None and x.spec == asked.anchor
    )
    return TournamentConfig(plan, facts, rivals, next(by_spec, asked.anchor), stopping, asked.timeout), entrants


def _with_defaults(**arguments: Any) -> SimpleNamespace:
    bound = inspect.signature(tournament).bind(**arguments)
    bound.apply_defaults()
    return SimpleNamespace(**bound.arguments)


def check_tournament(**arguments: Any) -> None:
    """Refuse what `tournament` would refuse, without playing."""
    with ExitStack() as stack:
        _set_up(stack, _with_defaults(**arguments))


def load_tournament(folder: FilePath) -> TournamentResult:
    """Return the result stored in a tournament's folder, as far as it has been played. It needs none of the agents.

    It warns if the tournament is unfinished, or if one of its files of deals is missing.

    Raises:
        InvalidInput: The folder holds no tournament, or is damaged.
    """
    from .store import Store, stored_config

    config = stored_config(as_path(folder))
    plan, store = config.plan, Store(as_path(folder), config.plan)
    standings = Standings(config, keeps_games=False)
    for played in store.beginning(plan.observations):
        if standings.add(played, summarise(plan, played)):
            break
    if standings.observations < plan.observations and not standings.test.is_done:
        done, due = standings.deals, plan.observations * plan.deals_each
        is_gone = store.has_later(standings.observations)
        cause = "a shard's file is gone" if is_gone else "it is unfinished, or its last shard's file is gone"
        remedy = f"this plays what is missing: {config.command()} --out {join_command([os.fspath(folder)])}"
        if not done:
            raise InvalidInput(f"the tournament in {folder} has no finished shard at its start: {cause}; {remedy}")
        warnings.warn(f"{folder}: only {done:,} of {due:,} deals are counted, since {cause}; {remedy}", stacklevel=2)
    return TournamentResult(standings, store)


def _rivals(agents: int, asked: int | None) -> int:
    return usual_rivals(agents) if asked is None else min(whole_number("rivals", asked, 2, MAX_AGENTS), agents - 1)


def _observations(game: Game, deals: int | None, matches: int | None, stopping: Stopping) -> tuple[int, bool]:
    if matches is not None:
        if deals is not None:
            raise InvalidInput("give the number of deals or of matches, not both")
        return whole_number("matches", matches, 1, MAX_DEALS // game.match_length), True
    if deals is None:
        deals = DEFAULT_MOST_DEALS if stopping.is_asked else DEFAULT_DEALS
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    return (max(-(-deals // game.match_length), 2), True) if game.needs_matches else (deals, False)


def _gather(
    plan: Plan,
    store: "Store | None",
    executor: Callable[[Iterator[range]], Generator[Finished, None, None]],
    advance: Callable[[int], None],
) -> Generator[Finished, None, None]:
    """Yield the shards in order. Those that are not on the disk are played, and the executor starts only if one is."""
    shards, finishing = plan.shards(), None
    with ExitStack() as stack:
        while shard := next(shards, None):
            if played := store and store.read(shard):
                advance(len(shard) * plan.deals_each * len(plan.groups))
                yield played, summarise(plan, played)
                continue
            if finishing is None:
                shards, ahead = tee(shards)
                missing = (later for later in ahead if not (store and store.read(later)))
                finishing = stack.enter_context(closing(executor(chain([shard], missing))))
            finished = next(finishing)
            if store:
                store.write(finished[0])
            yield finished
