"""Tournaments, training, analysis, benchmarks and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis.advice import Advice, advise
    from .analysis.review import review
    from .data.archive import load_archive
    from .data.decisions import DecisionBatch, decisions
    from .data.moves import load_moves
    from .table.session import TableSession
    from .tournaments.files import run_experiment
    from .tournaments.result import TournamentResult
    from .tournaments.run import load_tournament, tournament
    from .training.calibration import calibrate
    from .training.start import train

__all__ = [
    "Advice",
    "DecisionBatch",
    "TableSession",
    "TournamentResult",
    "advise",
    "calibrate",
    "decisions",
    "load_archive",
    "load_moves",
    "load_tournament",
    "review",
    "run_experiment",
    "tournament",
    "train",
]

# Imported on first use, so that `tricklab --help` doesn't wait for numba.
_HOMES = {
    "Advice": ".analysis.advice",
    "advise": ".analysis.advice",
    "load_archive": ".data.archive",
    "DecisionBatch": ".data.decisions",
    "decisions": ".data.decisions",
    "load_moves": ".data.moves",
    "review": ".analysis.review",
    "TableSession": ".table.session",
    "TournamentResult": ".tournaments.result",
    "tournament": ".tournaments.run",
    "load_tournament": ".tournaments.run",
    "run_experiment": ".tournaments.files",
    "calibrate": ".training.calibration",
    "train": ".training.start",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
