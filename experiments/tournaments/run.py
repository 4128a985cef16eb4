"""The `tournament` function: checks what it is given, and spreads the shards over threads."""

import threading
from collections.abc import Sequence
from functools import partial

from tricklab.agents import Agent
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.errors import quoted, unknown, whole_number
from tricklab.simulator.game import MAX_SEED

from ..terminal import progress_bar
from ..workers import checked_workers, in_order
from .entrants import enter
from .plan import Plan
from .result import TournamentResult
from .shard import play_shard

DEFAULT_DEALS = 1000
MAX_DEALS = 1_000_000_000


def tournament(
    game: Game,
    agents: Sequence[str | Agent],
    deals: int | None = None,
    seed: int = 0,
    *,
    matches: int | None = None,
    cards: int | None = None,
    anchor: str | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> TournamentResult:
    """Rate agents against each other on duplicate deals. The result depends on the seed, not on the workers.

    Give `deals` (1,000 by default) or whole `matches`. Where the rules need matches, `deals` is rounded up to
    whole ones, and to at least two. `cards` fixes the size of Ascenseur's hands. `anchor` names the agent whose
    rating is 0; otherwise the ratings' mean is. `workers` is the number of threads, by default one for each core.
    The progress bar shows only where standard error is a terminal.
    """
    if not isinstance(game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(game)}")
    observations, by_matches = _observations(game, deals, matches)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    workers = checked_workers(workers)
    if cards is not None:
        game._lone_blanks(cards)  # refuses a size that the game doesn't have
        if by_matches:
            raise InvalidInput("cards can't be fixed in matches, whose hand sizes follow their schedule")
    entrants = enter(agents, game)
    labels = tuple(entrant.label for entrant in entrants)
    if anchor is not None and anchor not in labels:
        raise InvalidInput(unknown("anchor", anchor, labels))

    plan = Plan(game, labels, seed, observations, by_matches, None if cards is None else int(cards))
    versions = {entrant.label: str(entrant.agent.version) for entrant in entrants if entrant.agent.version}
    result = TournamentResult(plan, None if anchor is None else labels.index(anchor), versions)
    with progress_bar("playing", plan.playings // len(plan.tables), progress) as advance:
        stop = threading.Event()
        play = partial(play_shard, plan, entrants, stop=stop, advance=advance)
        for shard in in_order(play, plan.shards(), workers, 2, stop.set):
            result._add(shard)
    return result


def _observations(game: Game, deals: int | None, matches: int | None) -> tuple[int, bool]:
    if matches is not None:
        if deals is not None:
            raise InvalidInput("give the number of deals or of matches, not both")
        return whole_number("matches", matches, 1, MAX_DEALS // game.match_length), True
    deals = DEFAULT_DEALS if deals is None else whole_number("deals", deals, 1, MAX_DEALS)
    return (max(-(-deals // game.match_length), 2), True) if game.needs_matches else (deals, False)
