"""The rules of Skat and Ascenseur: deals, views, batches, matches, score sheets and records."""

from .games.ascenseur.game import Ascenseur
from .games.skat.game import Skat
from .games.skat.iss_writer import to_iss
from .model.aids import Aid
from .model.batch import DealBatch, DiceBatch, ViewBatch
from .model.game import Game
from .model.hand import Hand
from .model.match import Match
from .model.position import Deal, View
from .model.replayed import BrokenRecord, ReplayedGame
from .model.sheet import NextEntry, ScoreSheet
from .model.symmetry import Symmetry
from .records.jsonl import read_records, write_records
from .records.keeper import ScoreKeeper
from .records.replaying import replay
from .records.rule_files import load_game
from .records.sheets import read_sheet
from .support.errors import IllegalMove, InvalidInput, UnknownMove

__all__ = [
    "Aid",
    "Ascenseur",
    "BrokenRecord",
    "Deal",
    "DealBatch",
    "DiceBatch",
    "Game",
    "Hand",
    "IllegalMove",
    "InvalidInput",
    "Match",
    "NextEntry",
    "ReplayedGame",
    "ScoreKeeper",
    "ScoreSheet",
    "Skat",
    "Symmetry",
    "UnknownMove",
    "View",
    "ViewBatch",
    "load_game",
    "read_records",
    "read_sheet",
    "replay",
    "to_iss",
    "write_records",
]
