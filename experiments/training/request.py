"""Checks what a run was asked for, and loads its parts."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tricklab.agents import load_agent
from tricklab.agents.core.agent import Agent
from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.agent import SHIPPED_NETWORKS, network_named
from tricklab.agents.neural.network import OUR_ENCODINGS, Network, StoredNetwork
from tricklab.agents.neural.onnx_network import require_onnx
from tricklab.envs.rewards import Reward, is_by_matches
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.model.encoding import ENCODINGS
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of, quoted, real_number, whole_number
from tricklab.simulator.support.files import FilePath, read_toml

from ..exact.tree import checked_size
from ..support.workers import available_cores, checked_workers
from .config import SETTINGS, RunConfig, Settings
from .defaults import Circumstances, resolve_settings
from .objective import needs_standings
from .opponents import load_opponents, takes_all_other_seats, total_share, usual_opponents
from .parts import find_algorithm, find_data, find_model, find_reward

DEFAULT_MINUTES = 10
_TASK = {"opponents": None, "reward": "lead", "episode": "deal"}  # a file of settings may hold these too


@dataclass(frozen=True, kw_only=True)
class Request:
    """A run as it was asked for, not yet checked: the arguments of `train`, and the defaults of `exploit`."""

    game: Game
    out: FilePath
    seed: int
    config: FilePath | None
    model: Any
    device: str
    workers: int | None
    progress: bool
    settings: Mapping[str, Any]
    minutes: float | None = None
    deals: int | None = None
    start: FilePath | StoredNetwork | None = None
    algorithm: Any = "ppo"
    data: Any = None
    observation: str | None = None
    opponents: Any = None
    reward: Reward | None = None
    episode: str | None = None
    callback: Callable[[Mapping[str, float]], Any] | None = None
    dry_run: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)  # settings that the user's override


def checked_game_and_callback(asked: Request) -> Game:
    """Check the two objects that every kind of run is given, and return the game."""
    if not isinstance(asked.game, Game):
        raise InvalidInput(f"game must be a rule set such as Skat() or Ascenseur(), not {quoted(asked.game)}")
    if asked.callback is not None and not callable(asked.callback):
        raise InvalidInput(f"callback must be a function of a row of figures, not {quoted(asked.callback)}")
    return asked.game


def checked_length(minutes: float | None, deals: int | None) -> tuple[int | None, float | None]:
    """Return a run's length: its deals and its minutes, one of which is None."""
    if minutes is not None and deals is not None:
        raise InvalidInput("give minutes or deals, not both")
    if deals is None:
        return None, real_number("minutes", DEFAULT_MINUTES if minutes is None else minutes, 0.001, 10**6)
    return whole_number("deals", deals, 1, 10**12), None


def _start(asked: Request, stored: Mapping[str, Any]) -> StoredNetwork | None:
    """Return the network to begin from. For a run that goes on, "net" is the one that had that name when it began."""
    if asked.start is None or isinstance(asked.start, StoredNetwork):
        return asked.start
    if asked.start == "net" and stored:
        for name in SHIPPED_NETWORKS:
            if (network := network_named(name, asked.game)).sha256 == stored.get("from"):
                return network
    return network_named(asked.start, asked.game)


def _observation(
    asked: Request, settings: Settings, start: StoredNetwork | None, stored: Mapping[str, Any]
) -> tuple[str, str]:
    """Return the encoding, and where that comes from."""
    can_grow = asked.model is None and (start is None or isinstance(start, Network))
    wants_standings = needs_standings(asked.reward or "", str(asked.episode))
    candidates = {
        "the argument": asked.observation,
        "the run so far": stored.get("observation"),
        "the reward": "standings" if wants_standings and (can_grow or start is None) else None,
        "the settings": "standings" if settings.need_context and can_grow else None,
        "the starting network": start and start.encoding,
        "a model of your own": None if asked.model is None else "compact",  # it may count on the size of its input
        f"the default for {asked.game.name}": training_spec_of(asked.game.name).encoding,
    }
    source, chosen = next((source, name) for source, name in candidates.items() if name is not None)
    observation = one_of("observation", chosen, ENCODINGS)
    if start is not None and observation != start.encoding:
        later = OUR_ENCODINGS[OUR_ENCODINGS.index(start.encoding) :] if can_grow else ()
        if observation not in later:
            raise InvalidInput(f"the network to start from reads the observation {start.encoding}, not {observation}")
    if observation == "full" and asked.model is None:
        raise InvalidInput("our network can't read the observation full: that is for a model of your own")
    return observation, source


def _with_task(asked: Request, in_file: dict[str, Any]) -> tuple[Request, dict[str, str]]:
    """Fill in the opponents, the reward and the episode, and say where each comes from. They leave `in_file`."""
    values, sources = {}, {}
    for name, usual in _TASK.items():
        given = {"the argument": getattr(asked, name), "the file": in_file.pop(name, None)}
        sources[name], values[name] = next((x for x in given.items() if x[1] is not None), ("the default", usual))
    return replace(asked, **values), sources


def checked_request(asked: Request, stored: Mapping[str, Any]) -> RunConfig:
    """Return a run's configuration. `stored` is what a run that goes on was begun with, and overrides the defaults."""
    game = checked_game_and_callback(asked)
    (deals, minutes), seed = checked_length(asked.minutes, asked.deals), whole_number("seed", asked.seed, 0, MAX_SEED)
    own_cores = max(available_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)
    threads = own_cores if asked.workers is None else checked_workers(asked.workers)
    asked, sources = _with_task(asked, in_file := {} if asked.config is None else read_toml(asked.config))
    (reward, reward_name), by_matches = find_reward(asked.reward), is_by_matches(episode := asked.episode or "")
    start = _start(asked, stored)
    if asked.model is not None:
        require_onnx("a model of your own", "onnxscript")

    (algorithm, algorithm_name), (model, model_name) = find_algorithm(asked.algorithm), find_model(asked.model)
    _check_method(asked, algorithm, algorithm_name)
    data, data_name = find_data(asked.data, game)
    opponents = [] if asked.opponents is None else load_opponents(asked.opponents, game)
    has_agent = isinstance(data, Agent) or not all(opponent.plays_any_rules(game) for opponent in opponents)
    run = Circumstances(
        method=algorithm.recipe(game),
        has_own_model=model is not None,
        start=start,
        has_opponents=asked.opponents is not None,
        is_alone=takes_all_other_seats(opponents, game),
        has_own_objective=reward != "lead",
        has_one_rule_set=has_agent or callable(reward) or by_matches,
    )
    kept = {name: stored[name] for name in SETTINGS if name in stored}
    chosen = {
        "exploit's default": asked.defaults,
        "the run so far": kept,
        "the file": in_file,
        "the argument": asked.settings,
    }
    settings, origins = resolve_settings(game, run, *chosen.items())
    observation, sources["observation"] = _observation(replace(asked, reward=reward), settings, start, stored)
    if settings.need_context and (model is not None or data is not None or observation != "standings"):
        raise InvalidInput(
            "adapt_share, match_share and other_scoring need the observation standings, and can't be used with "
            "a model of your own or with data"
        )
    if settings.match_share and (by_matches or reward != "lead"):
        raise InvalidInput(
            "match_share draws standings for lone deals, so the reward must be lead, and the episode deal"
        )
    if run.has_one_rule_set and (settings.other_tables or settings.other_rules or settings.other_scoring):
        why = "where an agent plays" if has_agent else "in matches" if by_matches else "with a reward function"
        raise InvalidInput(
            f"other_tables, other_rules and other_scoring must be 0 {why}, since all tables then need the same rules"
        )
    if not stored:  # otherwise the run's folder refuses other opponents, with a clearer message
        total_share([*opponents, *usual_opponents(settings, game)])
    if settings.nash_conv:
        if callable(reward) or by_matches:
            raise InvalidInput("nash_conv can be measured only in lone deals, and with the reward lead, score or win")
        checked_size(game, None, is_symmetric=False)
    for rival in settings.rivals:
        load_agent(rival, game)

    names: dict[str, Any] = {
        "algorithm": algorithm_name,
        "model": model_name,
        "observation": observation,
        "data": data_name,
    }
    names |= {"opponents": {x.name: x.share for x in opponents} or None, "reward": reward_name, "episode": episode}
    sources |= {
        x: "the default" if names[x] in (None, "ppo") else "the argument" for x in ("algorithm", "model", "data")
    }
    return RunConfig(
        game=game,
        settings=settings,
        seed=seed,
        deals=deals,
        minutes=minutes,
        start=start,
        threads=threads,
        callback=asked.callback,
        algorithm=algorithm,
        model=model,
        observation=observation,
        data=data,
        opponents=opponents,
        reward=reward,
        episode=episode,
        names=names,
        sources=sources | origins,
    )


def _check_method(asked: Request, algorithm: Any, name: str) -> None:
    if not algorithm.uses_data:
        if asked.data is not None:
            raise InvalidInput(f"{name} learns by playing, and takes no data: that is for the algorithm imitation")
    elif asked.data is None:
        raise InvalidInput(f"{name} needs data: a file of records, a tournament's folder or an agent's name")
    elif unused := [part for part, usual in _TASK.items() if getattr(asked, part) != usual]:
        raise InvalidInput(f"{name} learns from data, and takes no {unused[0]}")
