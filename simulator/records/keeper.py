"""A score keeper that is fed one entry at a time, for a match that is played with real cards."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from ..games.registry import GAMES, game_class
from ..model.sheet import NextEntry, ScoreSheet, as_csv
from ..model.stamp import stamp_of
from ..support.errors import InvalidInput, quoted, whole_number
from ..support.files import FilePath
from ..support.names import checked_names


class ScoreKeeper:
    """Keeps the score while people play, and says what comes next. It does no input or output.

    In Ascenseur an entry is one player's bet, or once all have bet, everyone's tricks: a mapping by name, in which 0
    may be left out, or a list in the order of `names`. In Skat it is "passed", or a mapping with the columns of a typed
    list, such as `player`, `game`, `matadors` and `result`, whose words may be French or German too.

    Args:
        game: "skat" or "ascenseur".
        names: Of the players, clockwise, with the first dealer last.
        **options: The game's. Ascenseur takes up to ten players here, and Skat also `scoring="bierlachs"` and `limit`.

    Example:
        >>> keeper = ScoreKeeper("ascenseur", ["Anna", "Ben", "Carl"])
        >>> keeper.enter(1)
        >>> keeper.enter(0)
        >>> print(keeper.next_entry)
        Next: round 1, 1 card, Carl deals. Bets: Anna 1, Ben 0. Carl bets, and may not say 0.
        >>> keeper.enter(1)
        >>> keeper.enter({"Anna": 1})
        >>> keeper.sheet.totals
        {'Anna': 11, 'Ben': 10, 'Carl': 0}
    """

    def __init__(self, game: str, names: Sequence[str], /, **options: Any) -> None:
        tally_type, self.names = GAMES[game_class(game).name].tally, checked_names(names)
        if tally_type is None:
            raise InvalidInput(f"{game} has no score keeper")
        self._game, self._tally_type, self._options = game_class(game).name, tally_type, options
        self.replace([])

    @property
    def next_entry(self) -> NextEntry | None:
        """What is to be entered next, or None once the match is over."""
        return self._tally.next_entry()

    @property
    def sheet(self) -> ScoreSheet:
        """The score sheet of the finished deals."""
        return self._tally.sheet()

    @property
    def entries(self) -> list[Any]:
        """A copy of all entries so far. `replace` takes them back, so they are what there is to save."""
        return copy.deepcopy(self._entries)

    def enter(self, entry: Any) -> None:
        """Take the next entry.

        Raises:
            InvalidInput: The rules don't allow it, or the match is over. Nothing changes then.
        """
        self._tally.take(entry)
        self._entries.append(copy.deepcopy(entry))

    def correct(self, index: int, entry: Any) -> None:
        """Change one of the `entries`, and score all after it again. A negative index counts from the end.

        Raises:
            InvalidInput: That entry or a later one would then break the rules. Nothing changes then.
        """
        if not (entries := list(self._entries)):
            raise InvalidInput("nothing has been entered yet")
        entries[whole_number("the entry's index", index, -len(entries), len(entries) - 1)] = entry
        self.replace(entries)

    def to_csv(self, path: FilePath | None = None) -> str:
        """Return the entries as CSV that `read_sheet` reads with no options, and with a `path` also write it there."""
        return as_csv(self._tally.typed_rows(self._entries), path, stamp_of(self._game, self.names, self._options))

    def __copy__(self) -> "ScoreKeeper":
        return copy.deepcopy(self)

    def undo(self) -> None:
        """Take the last entry back, if there is one."""
        self.replace(self._entries[:-1])

    def replace(self, entries: Iterable[Any]) -> None:
        """Begin again with these entries: to go on with a saved match, or to correct several at once.

        Raises:
            InvalidInput: One of them breaks the rules. The message gives its index, and nothing changes.
        """
        if isinstance(entries, str) or not isinstance(entries, Iterable):
            raise InvalidInput(f"entries must be a list, not {quoted(entries)}")
        tally, taken = self._tally_type(self.names, self._options), list[Any]()
        for index, entry in enumerate(entries):
            try:
                tally.take(entry)
            except InvalidInput as error:
                raise InvalidInput(f"entry {index}: {error}") from None
            taken.append(copy.deepcopy(entry))
        self._tally, self._entries = tally, taken
