"""Tournaments, training, analysis, benchmarks and the command line."""

from typing import TYPE_CHECKING

from .support.lazy import lazy_names

if TYPE_CHECKING:
    from .analysis.advice import Advice, advise
    from .analysis.belief_scores import rate_beliefs
    from .analysis.review import review
    from .data.archive import load_archive
    from .data.decisions import DecisionBatch, decisions
    from .data.moves import load_moves
    from .exact.cfr import Solution, solve_game
    from .exact.measure import Exploitability, exploitability
    from .exact.policies import policy_table
    from .rating.result import Ratings
    from .rating.run import rate
    from .sweeps.result import SweepResult
    from .sweeps.run import sweep
    from .table.session import TableSession
    from .tournaments.files import run_experiment
    from .tournaments.result import TournamentResult
    from .tournaments.run import load_tournament, tournament
    from .training.best_response import exploit
    from .training.calibration import calibrate
    from .training.scouting import scout
    from .training.start import train

__all__ = [
    "Advice",
    "DecisionBatch",
    "Exploitability",
    "Ratings",
    "Solution",
    "SweepResult",
    "TableSession",
    "TournamentResult",
    "advise",
    "calibrate",
    "decisions",
    "exploit",
    "exploitability",
    "load_archive",
    "load_moves",
    "load_tournament",
    "policy_table",
    "rate",
    "rate_beliefs",
    "review",
    "run_experiment",
    "scout",
    "solve_game",
    "sweep",
    "tournament",
    "train",
]

__getattr__ = lazy_names(
    __name__,
    {
        ".analysis.advice": "Advice advise",
        ".analysis.belief_scores": "rate_beliefs",
        ".analysis.review": "review",
        ".data.archive": "load_archive",
        ".data.decisions": "DecisionBatch decisions",
        ".data.moves": "load_moves",
        ".exact.cfr": "Solution solve_game",
        ".exact.measure": "Exploitability exploitability",
        ".exact.policies": "policy_table",
        ".rating.result": "Ratings",
        ".rating.run": "rate",
        ".sweeps.result": "SweepResult",
        ".sweeps.run": "sweep",
        ".table.session": "TableSession",
        ".tournaments.files": "run_experiment",
        ".tournaments.result": "TournamentResult",
        ".tournaments.run": "load_tournament tournament",
        ".training.best_response": "exploit",
        ".training.calibration": "calibrate",
        ".training.scouting": "scout",
        ".training.start": "train",
    },
)


def __dir__() -> list[str]:
    return __all__
