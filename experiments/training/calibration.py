"""Makes the three levels of a network, by measuring how much blur gives each its gap to a rival."""

import sys

from tricklab.agents.core.registry import search_spec_of, training_spec_of
from tricklab.agents.neural.agent import Learned
from tricklab.agents.neural.kinds import load_network
from tricklab.agents.neural.levels import write_levels
from tricklab.agents.neural.search import MAX_WORLDS
from tricklab.simulator import InvalidInput
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import real_number, whole_number
from tricklab.simulator.support.files import FilePath, as_path

from ..tournaments.config import MAX_DEALS
from ..tournaments.run import lead_of

DEFAULT_DEALS = 10_000
_HALVINGS = 7
_SEARCH_COST = 100  # search is measured on one in so many of the deals


def calibrate(
    folder: FilePath,
    *,
    easy: float | None = None,
    medium: float | None = None,
    worlds: int | None = None,
    rival: str = "heuristic",
    deals: int = DEFAULT_DEALS,
    cards: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> dict[str, dict[str, float]]:
    """Make the levels `easy`, `medium` and `hard` from the newest network of a training run.

    They then load as "FOLDER:level=easy" and so on. `hard` is the network with search. The other two are the network
    weakened by *blur*, a number from 0 to 1 that makes it forget cards and misjudge moves. The blur that gives each its
    wanted lead over the rival is found by bisection, under the run's rules.

    Args:
        folder: The folder of the training run.
        easy: The lead over the rival that `easy` should have, in points per deal. By default it is -5.5 in Skat and
            -0.8 in Ascenseur.
        medium: The lead that `medium` should have. By default it is 5.5 in Skat and 0.7 in Ascenseur.
        worlds: The most sampled deals that `hard` searches in for a move; by default 192 in Skat and 384 in Ascenseur.
            With 0, `hard` plays without search.
        rival: The agent that leads are measured against.
        deals: The number of deals for each of about 18 measurements. A search is measured on a hundredth of them.
        cards: In Ascenseur, one size of hand for all deals.
        seed: The seed of those deals.
        workers: The number of threads or processes; by default one for each core.
        progress: Whether to print each measurement.

    Returns:
        For each level, a dict of its `blur` and `worlds`, and its `lead` with a 95% interval from `low` to `high`. That
        lead is measured on fresh deals, and not on those of the bisection.

    Raises:
        InvalidInput: The network can't reach a lead that was asked for.
    """
    if not as_path(folder).is_dir():
        raise InvalidInput(f"{folder} is not the folder of a training run")
    network = load_network(folder)
    given, gaps = {"medium": medium, "easy": easy}, training_spec_of(network.game).gaps
    gaps = {name: gaps[name] if gap is None else real_number(name, gap, -10_000, 10_000) for name, gap in given.items()}
    if gaps["easy"] >= gaps["medium"]:
        raise InvalidInput(f"easy's lead must be below medium's, but they are {gaps['easy']:g} and {gaps['medium']:g}")
    deals, seed = whole_number("deals", deals, 2, MAX_DEALS), whole_number("seed", seed, 0, MAX_SEED - 1)

    searched = search_spec_of(network.game).worlds if worlds is None else whole_number("worlds", worlds, 0, MAX_WORLDS)

    def measure(blur: float, seed: int, worlds: int = 0) -> dict[str, float]:
        agent = Learned(folder, worlds=worlds) if worlds else Learned(folder, blur=blur, sensible=True)
        length = max(deals // _SEARCH_COST, 2) if worlds else deals
        lead = lead_of(
            agent, rival, game=network.rules, deals=length, seed=seed, cards=cards, workers=workers, progress=False
        )
        if progress:
            what = f"{worlds} worlds" if worlds else f"blur {blur:.4f}"
            print(f"{what}: {lead['lead']:+z.2f} ({lead['low']:+z.2f} to {lead['high']:+z.2f})", file=sys.stderr)
        return {"blur": blur, "worlds": worlds, **lead}

    leads = {blur: measure(blur, seed)["lead"] for blur in (0.0, 1.0)}
    for name, gap in gaps.items():
        if not leads[1] <= gap <= leads[0]:
            raise InvalidInput(
                f"{name} can't lead {rival} by {gap:+g}: this network's levels reach from {leads[1]:+z.2f} to "
                f"{leads[0]:+z.2f}. Choose a lead between those, or train for longer"
            )
    blurs = {"hard": 0.0}
    for name, gap in gaps.items():
        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if middle not in leads:
                leads[middle] = measure(middle, seed)["lead"]
            low, high = (middle, high) if leads[middle] > gap else (low, middle)
        blurs[name] = round((low + high) / 2, 4)
    levels = {name: measure(blur, seed + 1, searched * (name == "hard")) for name, blur in blurs.items()}
    write_levels(
        as_path(folder), network, {"rival": rival, "deals": deals, "cards": cards, "seed": seed, "levels": levels}
    )
    return levels
