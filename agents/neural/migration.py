"""Brings the headers of networks and runs that tricklab 0.1 wrote up to date."""

from collections.abc import Mapping
from typing import Any

from tricklab.simulator.support.formats import entry

_RENAMED = {
    "tables": "num_envs",
    "steps": "num_steps",
    "minibatch": "minibatch_size",
    "clip": "clip_coef",
    "trace": "gae_lambda",
    "value_weight": "vf_coef",
    "entropy": "ent_coef",
}


def renamed_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return a trainer's stored settings under today's names."""
    return {_RENAMED.get(name, name): value for name, value in settings.items()}


def had_random_jumps(run: Mapping[str, Any]) -> bool:
    """Tell from its settings and names whether such a run's odd seats jumped at random, or its start's may have."""
    return bool(run.get("from") or (run.get("odd_share") and run.get("data") is None))


def migrated_header(header: Mapping[str, Any]) -> dict[str, Any]:
    """Return a header of `tricklab-network` 1 or 2, or of `tricklab-onnx` 1, as it would be written today."""
    trained = entry(header, "trained", dict)
    settings = renamed_settings(entry({"settings": {}} | trained, "settings", dict))
    return {**header, "trained": trained | {"settings": settings}, "random_jumps": had_random_jumps(trained | settings)}
