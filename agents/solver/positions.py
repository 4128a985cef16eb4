"""Files of open-card positions: a JSON object to a line."""

from collections.abc import Iterator

from tricklab.simulator import InvalidInput, Skat
from tricklab.simulator.games.skat.cards import KIND_NAMES, NULL
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.model.moves import play_all, split_moves
from tricklab.simulator.support.errors import one_of, whole_number
from tricklab.simulator.support.files import FilePath
from tricklab.simulator.support.formats import check_keys, entry, parse_json
from tricklab.simulator.support.lines import item_lines

_GAME = Skat(saxon_spitze=True)
_AUCTIONS = (("pass", "pass", "18"), ("18", "pass", "pass"), ("pass", "18", "pass"))  # by declarer


def read_position(line: str) -> SkatDeal:
    """Parse a line into a deal: a hand game bid at 18, so that 61 points win it."""
    stored = parse_json(line)
    check_keys(stored, ("game", "declarer", "hands", "skat", "moves"))
    kind = one_of("game", entry(stored, "game", str).strip().lower(), KIND_NAMES[: NULL + 1])
    declarer = whole_number("declarer", entry(stored, "declarer", int), 0, 2)
    deal = _GAME.deal(hands=entry(stored, "hands", list), skat=stored.get("skat"))
    play_all(deal, [*_AUCTIONS[declarer], f"{kind} hand"])
    play_all(deal, split_moves(_GAME, stored.get("moves") or ""))
    return deal


def read_positions(path: FilePath) -> Iterator[tuple[int, SkatDeal | InvalidInput]]:
    """Yield each line's number, with its position or with what is wrong with it. Refuse a file of another kind."""
    for number, line in item_lines(path, _looks_like_position, 'a position, which has "hands" and a "declarer"'):
        try:
            yield number, line if isinstance(line, InvalidInput) else read_position(line)
        except InvalidInput as error:
            yield number, error


def _looks_like_position(line: str) -> bool:
    return '"tricklab-' not in line and any(key in line.lower() for key in ('"hands"', '"declarer"'))
