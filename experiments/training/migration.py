"""Brings the header of a run that tricklab 0.1 began up to date."""

from collections.abc import Mapping
from typing import Any

from tricklab.agents.neural.migration import had_random_jumps, renamed_settings
from tricklab.agents.yardsticks import YARDSTICKS

# How a run behaved before it had each of these entries.
_BEFORE_THEY_EXISTED: dict[str, Any] = {
    "algorithm": "ppo",
    "model": None,
    "observation": "compact",
    "data": None,
    "opponents": None,
    "reward": "lead",
    "episode": "deal",
    "prior": 0.0,
    "jumps": False,
    "jump_rate": 0.01,
    "standings_rate": 0.002,
    "standings_kept": 1.0,
    "daring": 0.0,
    "kept_share": 1.0,
    "critic_pace": 1.0,
    "warm_up": 0.0,
    "exploration": 0.0,
    "epsilon": 0.1,
    "temperature": 0.1,
    "solved_tricks": 0,
    "solver_coef": 0.0,
    "location_coef": 0.0,
    "odd_share": 0.0,
    "other_scoring": 0.0,
    "adapt_share": 0.0,
    "match_share": 0.0,
    "nash_conv": False,
}


def _name_today(name: str) -> str:
    """A yardstick's name had its version twice."""
    label = name.rpartition("@")[0]
    return label if label.partition(":")[0] in YARDSTICKS else name


def migrated_run(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries `run` and `random_jumps` for the `run` of a header of version 1 or 2."""
    run = _BEFORE_THEY_EXISTED | renamed_settings(stored)
    run["data"] = run["data"] and _name_today(run["data"])
    random_jumps = had_random_jumps(run)
    if opponent := run.pop("opponent", None):  # a best response, which had no other opponents or rivals
        run |= {
            "opponents": {_name_today(opponent): 1.0},
            "heuristic_share": 0.0,
            "past_share": 0.0,
            "odd_share": 0.0,
            "rivals": [],
        }
    return {"run": run, "random_jumps": random_jumps}
