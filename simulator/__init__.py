"""The rules of Skat and Ascenseur: deals, views, batches, matches, score sheets and records."""

from .ascenseur.game import Ascenseur
from .batch import DealBatch, DiceBatch, ViewBatch
from .errors import IllegalMove, InvalidInput, UnknownMove
from .game import Game
from .hand import Hand
from .keeper import read_sheet
from .match import Match
from .position import Deal, View
from .records import read_records, write_records
from .replayed import BrokenRecord, ReplayedGame
from .replaying import replay
from .rulebook import load_game
from .sheet import ScoreSheet
from .skat.game import Skat
from .skat.iss_writer import to_iss

__all__ = [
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
    "ReplayedGame",
    "ScoreSheet",
    "Skat",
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
