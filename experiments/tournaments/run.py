"""The `tournament` function: checks what it is given, and gathers the shards from the disk or from a executor."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tricklab.agents import Agent, External
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import spec_of
from tricklab.simulator.support.errors import one_of, quoted, whole_number
from tricklab.simulator.support.files import FilePath, claimed

from ..support.compiling import compile_steps, second_core, steps_for
from ..support.terminal import progress_bar
from ..support.workers import checked_workers
from .config import MAX_AGENTS, MAX_DEALS, TournamentConfig
from .entrants import Entrant, enter
from .executors import Finished, on_cluster, on_this_machine
from .plan import Plan, pairings, usual_rivals
from .result import TournamentResult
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
    """Rate agents against each other on duplicate deals. The result depends on the seed, not on the workers.

    Give `deals` (1,000 by default) or whole `matches`. Where the rules need matches, `deals` is rounded up to whole
    ones, and to at least two. With `until_decided` or `precision` they are the most that are played. `out` is a folder
    that keeps every deal, and from which the same call goes on. `cluster` is a Dask client, or its scheduler's address.
    docs/tournaments.md explains the rest.
    """
    workers = checked_workers(workers)
    asked: dict[str, Any] = {
        "matches": matches,
        "cards": cards,
        "anchor": anchor,
        "rivals": rivals,
        "on_fault": on_fault,
    }
    asked |= {"until_decided": until_decided, "gap": gap, "alpha": alpha, "beta": beta, "precision": precision}
    with ExitStack() as stack:
        config, entrants = _set_up(stack, game, agents, deals, seed, timeout=timeout, out=out, **asked)
        plan = config.plan
        store = None
        if out is not None:
            from .store import Store

            stack.enter_context(claimed(Path(out)))
            store = Store(Path(out), plan)
            store.begin(config)

        advance = stack.enter_context(progress_bar("playing", plan.playings // len(plan.tables), progress))
        executor = partial(on_this_machine, plan, entrants, workers=workers, processes=processes, advance=advance)
        if cluster is not None:
            executor = partial(on_cluster, plan, entrants, cluster=cluster, advance=advance)
        result = TournamentResult(config, store)
        for finished in stack.enter_context(closing(_gather(plan, store, executor, advance))):
            if result._add(*finished):
                break
    return result


def _set_up(
    stack: ExitStack,
    game: Game,
    agents: Sequence[str | Agent],
    deals: int | None = None,
    seed: int = 0,
    *,
    matches: int | None = None,
    cards: int | None = None,
    anchor: str | None = None,
    rivals: int | None = None,
    on_fault: str = "stop",
    timeout: float | None = None,
    out: FilePath | None = None,
    **when_to_stop: Any,
) -> tuple[TournamentConfig, list[Entrant]]:
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    stopping = Stopping.checked(**when_to_stop)
    observations, by_matches = _observations(game, deals, matches, stopping)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    forfeits = one_of("on_fault", on_fault, ("stop", "forfeit")) == "forfeit"
    if cards is not None:
        spec_of(game).templates(by_matches, cards)  # refuses a size that can't be played
        cards = int(cards)
    steps = ["batches", *["matches"] * by_matches, *["texts"] * (out is not None)]
    with second_core(game, [*steps_for(agents), *steps]):
        entrants = enter(agents, game, timeout)
        compile_steps(game, steps + ["positions"] * any(entrant.reads_words for entrant in entrants))
    for entrant in entrants:
        if isinstance(entrant.agent, External):
            stack.callback(entrant.agent.close)
    labels, rivals = tuple(entrant.label for entrant in entrants), _rivals(len(entrants), rivals)
    pairs = pairings(len(labels), rivals)
    plan = Plan(game, labels, pairs, seed, observations, by_matches, cards, forfeits, keeps_moves=out is not None)
    return TournamentConfig(plan, [entrant.facts for entrant in entrants], rivals, anchor, stopping, timeout), entrants


def check_tournament(**arguments: Any) -> None:
    """Refuse what `tournament` would refuse, without playing."""
    with ExitStack() as stack:
        _set_up(stack, **arguments)


def load_tournament(folder: FilePath) -> TournamentResult:
    """The result in a tournament's folder, as far as it has been played. It needs none of the agents."""
    from .store import Store, stored_config

    config = stored_config(Path(folder))
    plan, store = config.plan, Store(Path(folder), config.plan)
    result = TournamentResult(config, store)
    for played in store.beginning(plan.observations):
        if result._add(played, summarise(plan, played)):
            break
    if not result.deals:
        raise InvalidInput(f"the tournament in {folder} has no finished shard yet")
    return result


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
    """The shards in order: those on the disk up to the first that is missing, and from there on played."""
    shards = plan.shards()
    for shard in shards:
        played = store and store.read(shard)
        if not played:
            with closing(executor(chain([shard], shards))) as finishing:
                for finished in finishing:
                    if store and not store.read(finished[0].shard):
                        store.write(finished[0])
                    yield finished
            return
        advance(len(shard) * plan.deals_each * len(plan.pairs))
        yield played, summarise(plan, played)
