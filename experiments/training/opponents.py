"""Checks the opponents that a run was given, and loads them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.families import TRAINING
from tricklab.agents.core.registry import support_of
from tricklab.agents.heuristic.agents import NOT_INLINE, inline_policy_of
from tricklab.agents.neural.agent import is_lone_network
from tricklab.agents.strangers import Stranger
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.support.errors import quoted, real_number

from .config import Settings
from .league import League
from .parts import name_of_agent
from .tables import MAX_OPPONENTS

_ODDNESS = 24.0  # in logits, either way
FAMILIES, _MEMBERS = "families", 16  # the entry for all the training families, and how many members each sends


class Opponent(NamedTuple):
    """One entry of `opponents`."""

    name: str
    share: float  # of all seats
    agents: Mapping[str, Agent]  # by name: the one that it is, a family's members, or a league's further ones
    league: League | None

    def plays_any_rules(self, game: Game) -> bool:
        """Whether it can sit at a table of another size or under other rules than it was loaded for."""
        return all(_plays_any_rules(agent, game) for agent in self.agents.values())

    @property
    def is_family(self) -> bool:
        """Whether its seats go to one of its agents by chance, and to no snapshot."""
        return self.league is None and len(self.agents) > 1


def _plays_any_rules(agent: Agent, game: Game) -> bool:
    return inline_policy_of(agent) != NOT_INLINE or isinstance(agent, Stranger) or is_lone_network(agent, game)


def _as_league(spec: Any) -> League | None:
    if not isinstance(spec, str):
        return spec if isinstance(spec, League) else None
    kind, _, members = spec.strip().partition(":")
    if kind.lower() == "league":
        return League([member for member in members.split("+") if member])
    return {"past": League(by_results=False), "odd": League(by_results=False, oddness=_ODDNESS)}.get(spec.lower())


def _loaded(spec: Any, game: Game) -> tuple[str, Agent]:
    spec = os.fspath(spec) if isinstance(spec, os.PathLike) else spec
    return name_of_agent(spec, agent := load_agent(spec, game)), agent


def _opponent(spec: Any, share: float, game: Game) -> Opponent:
    if (league := _as_league(spec)) is None:
        name, agent = _loaded(spec, game)
        return Opponent(name, share, {name: agent}, None)
    members: dict[str, Agent] = {}
    for name, agent in (_loaded(member, game) for member in league.agents):
        members[_unique(name, members)] = agent
    kind = ("league" if league.by_results else "past") + f" with oddness {league.oddness:g}" * (league.oddness > 0)
    return Opponent(kind + f":{'+'.join(members)}" * bool(members), share, members, league)


def _families(share: float, game: Game) -> list[Opponent]:
    """Return an entry for each of the training families."""
    known = {name: x for name, x in support_of(game.name).families.items() if x.set == TRAINING}
    if not known:
        raise InvalidInput(f"{game.name} has no families to train against")
    total = sum(family.share for family in known.values())
    return [
        Opponent(
            f"family:{name}",
            share * family.share / total,
            dict(_loaded(f"family:{name}:member={member + 1}", game) for member in range(_MEMBERS)),
            None,
        )
        for name, family in known.items()
    ]


def _entries(spec: Any, share: float, game: Game) -> list[Opponent]:
    is_families = isinstance(spec, str) and spec.strip().lower() == FAMILIES
    return _families(share, game) if is_families else [_opponent(spec, share, game)]


def _unique(name: str, taken: Mapping[str, Any]) -> str:
    return next(x for x in (name, *(f"{name}#{copy + 2}" for copy in range(len(taken)))) if x not in taken)


def load_opponents(asked: Any, game: Game) -> list[Opponent]:
    """Return the entries for a mapping of agents to shares. One agent, or a list, takes all seats but one, equally."""
    if isinstance(asked, Mapping):
        shares = [(spec, real_number(f"the share of {quoted(spec)}", share, 0, 1)) for spec, share in asked.items()]
    else:
        listed = list(asked) if isinstance(asked, list | tuple) else [asked]
        shares = [(spec, 1 / len(listed)) for spec in listed]
    found: dict[str, Opponent] = {}
    for opponent in (entry for spec, share in shares if share > 0 for entry in _entries(spec, share, game)):
        if max(len(found) + 1, len(shares)) > MAX_OPPONENTS - 3:
            raise InvalidInput(f"a run can have up to {MAX_OPPONENTS - 3} opponents: put more in a league")
        name = _unique(opponent.name, found)
        found[name] = opponent._replace(name=name)
    return list(found.values())


def usual_opponents(settings: Settings, game: Game) -> list[Opponent]:
    """Return the entries that a run's `Settings` ask for."""
    shares = {"heuristic": settings.heuristic_share, "past": settings.past_share, "odd": settings.odd_share}
    return load_opponents(shares, game)


def total_share(opponents: Sequence[Opponent]) -> float:
    """Return the share of the seats that some opponents ask for, or raise InvalidInput if that is more than all."""
    if (total := sum(opponent.share for opponent in opponents)) > 1 + 1e-9:
        raise InvalidInput(f"the opponents' shares of the seats must not be above 1 in all, and are {total:g}")
    return total


def takes_all_other_seats(opponents: Sequence[Opponent], game: Game) -> bool:
    """Tell whether the learner is left just one seat at each table."""
    return total_share(opponents) >= 1 - 1 / game.players - 1e-9
