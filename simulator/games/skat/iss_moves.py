"""The moves of an International Skat Server record, turned into ours."""

from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from ...support.errors import InvalidInput, quoted
from .cards import DECK, NULL
from .moves import (
    BIDS,
    DECLARATION_MOVE,
    DECLARATIONS,
    FIRST_BID,
    FIRST_DECLARATION,
    HAND,
    HOLD,
    MOVE_WORDS,
    OUVERT,
    PASS,
    PICKUP,
    SCHNEIDER,
    SCHWARZ,
    TERMS_DECLARED,
)
from .state import HAND_SIZE, SKAT, SKAT_SIZE

KIND_LETTERS = {"D": 0, "H": 1, "S": 2, "C": 3, "G": 4, "N": NULL}
TERM_LETTERS = {"O": OUVERT, "H": HAND, "S": SCHNEIDER, "Z": SCHWARZ}
CALL_LETTERS = {"p": PASS, "y": HOLD, "s": PICKUP}
LETTER_OF_CALL = {MOVE_WORDS[move]: letter for letter, move in CALL_LETTERS.items()}
_LETTER_OF_KIND = {kind: letter for letter, kind in KIND_LETTERS.items()}
_SERVERS_BID_LIMIT = 500

# A step packs a seat, a move and the move's place in the record into one number. The server lets any number be
# bid, so a bid's move is ANY_BID plus its value.
ANY_BID, SEAT_SHIFT, PLACE_SHIFT = 1024, 12, 16

_CARDS = {name: card for card, name in enumerate(DECK.names)}
_SEATS = {str(seat): seat << SEAT_SHIFT for seat in range(3)}
_PLAIN = _CARDS | {"p": PASS, "y": HOLD} | {str(value): ANY_BID + value for value in range(_SERVERS_BID_LIMIT)}
_DECLARATIONS = {
    letter + "".join(terms): (kind, sum(TERM_LETTERS[term] for term in terms))
    for letter, kind in KIND_LETTERS.items()
    for size in range(len(TERM_LETTERS) + 1)
    for terms in permutations(TERM_LETTERS, size)
}
_BID_MOVES = {value: move for move, value in enumerate(BIDS, FIRST_BID)}


def is_declaration(letters: str) -> bool:
    """Tell whether the head of a move, such as "CH", declares a game."""
    return letters in _DECLARATIONS


def declared_move(letters: str, is_picked_up: bool) -> int:
    """Return our move for a declaration in the server's letters."""
    kind, terms = _DECLARATIONS[letters]
    if kind == NULL and terms & (SCHNEIDER | SCHWARZ):
        raise InvalidInput("a null has no schneider or schwarz")
    if kind != NULL and terms & OUVERT:
        terms = OUVERT | HAND
    terms &= ~SCHNEIDER if terms & SCHWARZ else -1
    if (move := DECLARATION_MOVE.get((kind, terms if is_picked_up else terms | HAND))) is None:
        raise InvalidInput(f"{letters} is no game")
    return move


def letters_of(move: int) -> str:
    """Return a declaration in the server's letters."""
    kind, spoken = DECLARATIONS[move - FIRST_DECLARATION]
    said = OUVERT if kind != NULL and spoken & OUVERT else spoken | SCHNEIDER * bool(spoken & SCHWARZ)
    return _LETTER_OF_KIND[kind] + "".join(letter for letter, term in TERM_LETTERS.items() if said & term)


def move_of(step: int) -> int | None:
    """Our move for a step; None for a bid that is no game's value."""
    move = step & (1 << SEAT_SHIFT) - 1
    return move if move < ANY_BID else _BID_MOVES.get(move - ANY_BID)


MOVE_OF_STEP = np.array([-1 if (move := move_of(step)) is None else move for step in range(1 << SEAT_SHIFT)])
"""`move_of` as a table, for a step without its seat and place."""


@dataclass(slots=True)
class IssMoves:
    """A record's moves, parsed as far as that can be done without the rules. The engine then checks every step."""

    tokens: list[str]
    one_resignation_ends: bool
    hands: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    ending: str | None = None  # "resigned" or "aborted"
    shown_after: int | None = None  # steps, when the declarer showed their cards
    _declarer: str | None = None
    _picked_up: bool = False
    _discards: int = 0
    _declaration: int | None = None  # while it waits for its discards, which we play first
    _resigned: set[str] = field(default_factory=set)

    def describe(self, place: int) -> str:
        """Return a move of the record as a message quotes it."""
        return f"move {place} {quoted(' '.join(self.tokens[2 * place : 2 * place + 2]))}"

    def read(self) -> None:
        """Parse the tokens into `hands`, `steps` and `ending`, or raise InvalidInput."""
        tokens, steps = self.tokens, self.steps
        if len(tokens) < 2 or tokens[0] != "w":
            raise InvalidInput("the moves must begin with the server's deal: w and 32 cards")
        self._read_deal(tokens[1])
        for place in range(1, len(tokens) // 2):
            who, what = tokens[2 * place], tokens[2 * place + 1]
            if what in _PLAIN and who in _SEATS and self.ending is None and self._declaration is None:
                steps.append(place << PLACE_SHIFT | _SEATS[who] | _PLAIN[what])
                continue
            try:
                self._read_other(place << PLACE_SHIFT, who, what)
            except InvalidInput as error:
                raise InvalidInput(f"{self.describe(place)}: {error}") from None
        if len(tokens) % 2:
            raise InvalidInput(f"{self.describe(len(tokens) // 2)}: a seat is named, but no move")

    def _read_deal(self, text: str) -> None:
        try:
            cards = [1 << _CARDS[name] for name in text.replace("|", ".").split(".")]
        except KeyError as error:
            raise InvalidInput(f"the deal: {quoted(error.args[0])} is no card") from None
        if len(set(cards)) != len(cards):
            DECK.read_list(text.replace("|", ".").split("."), "the deal")
        if len(cards) != len(_CARDS):
            raise InvalidInput(f"the deal has {len(cards)} cards, not {len(_CARDS)}")
        self.hands = [sum(cards[first : first + HAND_SIZE]) for first in range(0, len(cards), HAND_SIZE)]

    def _read_other(self, place: int, who: str, what: str) -> None:
        head, *rest = what.split(".")
        if who == "w":
            return self._read_servers(head, rest)
        if who not in _SEATS:
            raise InvalidInput("a mover is 0, 1, 2 or w")
        if head == "RE":
            self._resigned.add(who)
            if who == self._declarer or len(self._resigned) == 2 or self.one_resignation_ends:
                self.ending = self.ending or "resigned"
        elif head == "SC":
            if who == self._declarer and self.shown_after is None:
                self.shown_after = len(self.steps)
        elif head == "??":
            pass  # an unknown card only stands before a timeout
        elif self.ending:
            raise InvalidInput(f"the game was already {self.ending}")
        elif what == "s":
            self._declarer, self._picked_up = who, True
            self.steps.append(place | _SEATS[who] | PICKUP)
        elif head in _DECLARATIONS:
            self._declarer, self._declaration = who, place | _SEATS[who] | declared_move(head, self._picked_up)
            if rest or not self._picked_up:
                self._finish_declaration(place | _SEATS[who], rest)
        elif self._declaration is not None:
            self._finish_declaration(place | _SEATS[who], [head, *rest])
        else:
            raise InvalidInput("this is no bid, card or declaration")
        return None

    def _read_servers(self, head: str, rest: list[str]) -> None:
        if head in ("TI", "LE"):
            self.ending = self.ending or "aborted"
        elif not self._picked_up or self._discards:
            raise InvalidInput("the server only deals, shows the skat after a pickup, and ends games")
        elif DECK.read([head, *rest], "the skat") != self.hands[SKAT]:
            raise InvalidInput(f"the skat that was dealt is {DECK.text(self.hands[SKAT])}")

    def _finish_declaration(self, step: int, names: list[str]) -> None:
        """Take the discards that are due. Open cards may follow, which the server doesn't check, and so nor do we."""
        assert self._declaration is not None
        due, is_open = SKAT_SIZE * self._picked_up, TERMS_DECLARED[self._declaration & (1 << SEAT_SHIFT) - 1] & OUVERT
        if len(names) < due or (not is_open and len(names) not in (due, due + HAND_SIZE)):
            raise InvalidInput(f"expected {due} discards and perhaps {HAND_SIZE} open cards, not {len(names)} cards")
        cards = DECK.read_list(names[:due], "this move")
        self._discards = sum(1 << card for card in cards)
        self.steps += [*(step | card for card in cards), self._declaration]
        self._declaration = None
