"""A game on the International Skat Server as one seat is told of it, move by move."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from ...model.internals import state_of
from ...model.moves import HIDDEN_WORD
from ...support.errors import InvalidInput, quoted
from .game import Skat
from .iss_moves import CALL_LETTERS, LETTER_OF_CALL, declared_move, is_declaration, letters_of
from .moves import MOVE_WORDS, OUVERT, TERMS_DECLARED
from .position import SkatView
from .scoring import announcement_has_failed
from .state import HAND_SIZE, SKAT_SIZE

_MOST_MOVES = 1100  # an auction through every number that the server allows, and the cards


def _on_ladder(calls: Sequence[str], ladder: Sequence[int]) -> list[str]:
    """Return an auction with the same outcome in which each bid is a game's value. The server takes any number.

    A bid becomes the next value above it, which the same games cover. If that is the following bid's too, it is left
    out with its "hold"; or if it was passed, it becomes the value below.
    """
    kept: list[str] = []
    ceiling = len(ladder)
    for call in reversed(calls):
        if not call.isdecimal():
            kept.append(call)
        elif (rung := min(bisect_left(ladder, int(call[:9])), len(ladder) - 1)) >= ceiling and kept[-1:] == ["hold"]:
            kept.pop()
        else:
            ceiling = min(rung, ceiling - 1)
            kept.append(str(ladder[ceiling]))
    return kept[::-1]


class IssSeat:
    """Follows the server's moves, and knows when its seat is to move: the server never says so."""

    def __init__(self, seat: int) -> None:
        self.seat, self.turn = seat, 0  # `turn` counts the moves that were made in turn
        self._game, self._seen = Skat(), dict[str, list[str]]()
        self._calls: list[str] = []
        self._moves: list[str] = []  # those after the auction
        self._declarer: str | None = None
        self._declaration: int | None = None  # while it waits for its discards, which we play first
        self._resigned, self.is_over = set[str](), False

    def take(self, who: str, move: str) -> None:
        """Note a move of a seat, or of "w", the server. One that makes no sense shows in the next `view`."""
        head, *rest = move.replace("|", ".").split(".")
        if head == "RE":
            self._resigned.add(who)
            self.is_over |= who == self._declarer or len(self._resigned) == 2
        elif head in ("TI", "LE"):
            self.is_over = True
        elif head != "SC":  # a view has no place for cards that are shown unasked
            self._take_in_turn(who, head, rest)
            self.turn += 1
        if self.turn > _MOST_MOVES:
            raise InvalidInput(f"the game has more than {_MOST_MOVES:,} moves")

    def view(self, planned: Sequence[str] = ()) -> SkatView | None:
        """Return the seat's view after some moves of its own that are yet to be sent, or None if it is not to move."""
        waits_for_skat = self._moves == ["pickup"] and "skat" not in self._seen
        if self.is_over or "hand" not in self._seen or waits_for_skat or self._declaration is not None:
            return None
        moves = [*_on_ladder(self._calls, self._game.bid_ladder), *self._moves, *planned]
        seen = self._seen
        view = self._game.view(self.seat, seen["hand"], moves, skat=seen.get("skat"), shown=seen.get("shown"))
        is_stopped = view.phase == "play" and not view.trick and announcement_has_failed(state_of(view))
        return view if view.seat_to_move == self.seat and not is_stopped else None

    def answer(self, view: SkatView, choose: Callable[[SkatView], str]) -> str:
        """Return the seat's move in the server's notation. Two discards and a declaration are one move there."""
        words = [choose(view)]
        if view.phase not in ("pickup", "discard") or words == ["pickup"]:
            return LETTER_OF_CALL.get(words[0], words[0])
        while view.phase == "discard" and len(words) <= SKAT_SIZE:
            following = self.view(words)
            assert following is not None
            words.append(choose(following))
        return ".".join([letters_of(self._game.move_code(words[-1])), *words[:-1]])

    def _take_in_turn(self, who: str, head: str, rest: list[str]) -> None:
        if who == "w":
            self._take_cards([head, *rest])
        elif self._declaration is not None:
            self._finish_declaration(self._declaration, [head, *rest])
        elif is_declaration(head):
            self._declarer, self._declaration = who, declared_move(head, is_picked_up=bool(self._moves))
            if rest or not self._moves:
                self._finish_declaration(self._declaration, rest)
        elif head == "s":
            self._declarer, self._moves = who, [*self._moves, "pickup"]
        elif head in CALL_LETTERS or head.isdecimal():
            self._calls.append(MOVE_WORDS[CALL_LETTERS[head]] if head in CALL_LETTERS else head)
        elif head == HIDDEN_WORD:  # an unknown card only stands before a timeout
            self.is_over = True
        else:
            self._moves.append(head)

    def _take_cards(self, cards: list[str]) -> None:
        """Only the seat's own are taken, whatever else the server shows."""
        if "hand" not in self._seen:
            self._seen["hand"] = cards[self.seat * HAND_SIZE :][:HAND_SIZE]
        elif self._declarer == str(self.seat):
            self._seen["skat"] = cards

    def _finish_declaration(self, move: int, cards: list[str]) -> None:
        due, is_own = SKAT_SIZE * bool(self._moves), self._declarer == str(self.seat)
        if len(cards) < due:
            raise InvalidInput(f"{quoted('.'.join(cards))} are not {due} discards")
        if TERMS_DECLARED[move] & OUVERT and not is_own:
            self._seen["shown"] = cards[due:][-HAND_SIZE:]
        self._moves += [*(cards[:due] if is_own else [HIDDEN_WORD] * due), MOVE_WORDS[move]]
        self._declaration = None
