"""A score keeper that is fed one entry at a time, for a match that is played with real cards."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from ..games.registry import GAMES, game_class
from ..model.ledger import Ledger, RefusedEntry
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

    Ascenseur has three more kinds of entry. `{"penalty": {"Ben": 5}}` takes points off in the round that is due. Before
    a round's first bet, `{"leaves": "Ben"}` and `{"joins": "Dora", "after": "Anna"}` change the table. Without `after`,
    a new player sits to the right of the first, and one who comes back has their old place.

    Args:
        game: "skat" or "ascenseur".
        names: The players' names, clockwise, with the first dealer last.
        **options: The options of the game's rules. Ascenseur takes two to ten players here, and also `decks`, a named
            `scoring`, and the formulas `made`, `over` and `under`. Skat also takes `scoring="bierlachs"` and `limit`.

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
        self._game, self._options = game_class(game).name, options
        self._ledger = new_ledger(game, names, options)

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names. Those who joined during the match come last."""
        return self._ledger.tally.names

    @property
    def next_entry(self) -> NextEntry | None:
        """What is to be entered next, or None once the match is over."""
        return self._ledger.tally.next_entry()

    @property
    def sheet(self) -> ScoreSheet:
        """The score sheet of the finished deals."""
        return self._ledger.tally.sheet()

    @property
    def entries(self) -> list[Any]:
        """A copy of all entries so far. Save these to keep a match, and pass them to `replace` to restore it."""
        return copy.deepcopy(self._ledger.entries)

    def enter(self, entry: Any) -> None:
        """Take the next entry.

        Raises:
            InvalidInput: The rules don't allow it, or the match is over. Nothing changes then.
        """
        try:
            self._ledger.rewrite(len(self._ledger.entries), [entry])
        except RefusedEntry as error:
            raise error.cause from None

    def correct(self, index: int, entry: Any) -> None:
        """Change one of the `entries`, and score all after it again. A negative index counts from the end.

        Raises:
            InvalidInput: That entry or a later one would then break the rules. Nothing changes then.
        """
        if not (count := len(self._ledger.entries)):
            raise InvalidInput("nothing has been entered yet")
        at = whole_number("the entry's index", index, -count, count - 1) % count
        self._ledger.rewrite(at, chain([entry], self._ledger.after(at + 1)))

    def to_csv(self, path: FilePath | None = None) -> str:
        """Return the entries as CSV that `read_sheet` reads with no options, and with a `path` also write it there."""
        return ledger_as_csv(self._game, self._options, self._ledger, path)

    def __copy__(self) -> "ScoreKeeper":
        return copy.deepcopy(self)

    def undo(self) -> None:
        """Take the last entry back, if there is one."""
        self._ledger.rewrite(max(len(self._ledger.entries) - 1, 0), [])

    def replace(self, entries: Iterable[Any]) -> None:
        """Begin again with these entries: to go on with a saved match, or to correct several at once.

        Raises:
            InvalidInput: One of them breaks the rules. The message gives its index, and nothing changes.
        """
        if isinstance(entries, str) or not isinstance(entries, Iterable):
            raise InvalidInput(f"entries must be a list, not {quoted(entries)}")
        self._ledger.rewrite(0, entries)


def new_ledger(game: str, names: Sequence[str], options: Mapping[str, Any]) -> Ledger:
    """Return an empty ledger for a game's name, or raise InvalidInput."""
    if (tally_type := GAMES[game_class(game).name].tally) is None:
        raise InvalidInput(f"{game} has no score keeper")
    return Ledger(tally_type(checked_names(names), options))


def ledger_as_csv(game: str, options: Mapping[str, Any], ledger: Ledger, path: FilePath | None = None) -> str:
    """Return a ledger's entries as CSV under a title with the rules. With a `path`, also write them there."""
    return as_csv(ledger.tally.typed_rows(ledger.entries), path, stamp_of(game, ledger.tally.names, options))
