"""Tournaments, training, benchmarks and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .tournaments.result import TournamentResult
    from .tournaments.run import tournament
    from .training.calibration import calibrate
    from .training.start import train

__all__ = ["TournamentResult", "calibrate", "tournament", "train"]

# Imported on first use, so that `tricklab --help` doesn't wait for numba.
_HOMES = {
    "TournamentResult": ".tournaments.result",
    "tournament": ".tournaments.run",
    "calibrate": ".training.calibration",
    "train": ".training.start",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
