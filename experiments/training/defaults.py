"""Which value each setting has in a run, and where that comes from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.network import Network, StoredNetwork
from tricklab.simulator import Game

from .config import SETTINGS, Settings, checked_setting


class Circumstances(NamedTuple):
    """What the defaults of a run depend on."""

    method: Mapping[str, Any] = {}  # the algorithm's `recipe`
    has_own_model: bool = False
    start: StoredNetwork | None = None
    has_opponents: bool = False  # of the user's choice
    is_alone: bool = False  # they take all the other seats
    has_own_objective: bool = False  # other than the lead
    has_one_rule_set: bool = False  # an agent, a reward function or a match's schedule knows no other


def _shape_of(start: StoredNetwork | None) -> dict[str, Any]:
    if not isinstance(start, Network):
        return {}
    (depth, width), outputs = start.tensors["biases"].shape, len(start.tensors["known_outputs"])
    shape = {"depth": depth, "width": width, "jumps": outputs > start.shared_output + 1}
    context = {"standings_rate": 4e-4, "daring": start.daring}  # those inputs are no longer new
    return shape | (context if start.has_context else {})


def resolve_settings(
    game: Game, run: Circumstances, *chosen: tuple[str, Mapping[str, Any]]
) -> tuple[Settings, dict[str, str]]:
    """Return a run's settings, and the source of each. A later line below overrides an earlier one.

    `chosen` are the last lines, each a source with its values.
    """
    has_new_task = run.start is not None and (run.is_alone or run.has_own_objective)
    lines: list[tuple[str, bool, Mapping[str, Any]]] = [
        (f"the default for {game.name}", True, training_spec_of(game.name).recipe),
        ("the algorithm's default", True, run.method),
        # It has to learn what ours reads off the heuristic's features, and may be deeper.
        ("a model of your own", run.has_own_model, {"taught_deals": 100_000, "muon_rate": 0.01, "adam_rate": 0.002}),
        # The usual rates would undo a trained network.
        ("starting from a network", run.start is not None, {"muon_rate": 0.003, "adam_rate": 6e-4, "ent_coef": 0.02}),
        ("the starting network", True, _shape_of(run.start)),
        ("chosen opponents", run.has_opponents, {"heuristic_share": 0, "past_share": 0, "odd_share": 0}),
        ("opponents in all other seats", run.is_alone, {"taught_contracts": 0, "other_tables": 0, "rivals": ()}),
        # It needs no teacher, and has much to lose from exploring, from large steps and from a new critic.
        ("a trained network with a new task", has_new_task, _NEW_TASK),
        ("a single rule set", run.has_one_rule_set, {"other_tables": 0}),
        *((source, True, values) for source, values in chosen),
    ]
    values, sources = {}, dict.fromkeys(SETTINGS, "the default")
    for source, applies, line in lines:
        for name, value in line.items() if applies else ():
            values[name], sources[name] = checked_setting(name, value), source
    return Settings(**values), sources


_NEW_TASK = {
    "warm_up": 0.1,
    "critic_pace": 8,
    "vf_coef": 0.1,
    "muon_rate": 0.001,
    "adam_rate": 2e-4,
    "gae_lambda": 0.7,
    "ent_coef": 0.005,
    "barrier": 0.001,
    "shaping": 0,
    "guidance": 0,
    "taught_contracts": 0,
}
