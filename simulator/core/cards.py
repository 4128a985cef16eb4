"""Cards as words. Below this level a card is its place in a deck, and a hand is a set of bits."""

import re
from collections.abc import Iterable, Sequence

from ..compiled.bits import members_of
from ..support.errors import InvalidInput, quoted

SUITS = "DHSC"  # in Skat's rising order
SUIT_NAMES = ("diamonds", "hearts", "spades", "clubs")

Cards = str | Iterable[str]
"""Several cards: a list of words, or one string with spaces or commas between them."""

_SUIT_SIGNS = {"D": "D♦♢", "H": "H♥♡", "S": "S♠♤", "C": "C♣♧"}
_EMOJI_MARK = "\ufe0f"  # phones put it after a suit sign


class Deck:
    """The names of a game's cards, in the order of their numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._bits = {name: 1 << number for number, name in enumerate(self.names)}
        self._numbers = {
            spelling: number
            for number, (suit, rank) in enumerate(tuple(name) for name in self.names)
            for sign in _SUIT_SIGNS[suit]
            for face in (("T", "10") if rank == "T" else (rank,))
            for spelling in (sign + face, face + sign)
        }

    def find(self, word: str) -> int | None:
        """The card that `word` names, however it is spelt: CJ, cj, H10, 10H, ♥10."""
        return self._numbers.get(word.upper().replace(_EMOJI_MARK, ""))

    def read_list(self, cards: Cards, what: str) -> list[int]:
        """Parse distinct cards into their numbers, in the order given. `what` names them in messages."""
        if not isinstance(cards, Iterable):
            raise InvalidInput(f"{what} must be cards such as 'CJ H7', not {quoted(cards)}")
        numbers: list[int] = []
        for word in re.findall(r"[^\s,]+", cards) if isinstance(cards, str) else cards:
            number = self.find(word) if isinstance(word, str) else None
            if number is None:
                ranks = " ".join(dict.fromkeys(name[1] for name in self.names))
                raise InvalidInput(f"{quoted(word)} in {what} is no card: write a suit (C S H D) and a rank ({ranks})")
            if number in numbers:
                raise InvalidInput(f"{self.names[number]} is dealt twice, both times in {what}")
            numbers.append(number)
        return numbers

    def read(self, cards: Cards, what: str, size: int | None = None) -> int:
        """Parse cards into a set, and check its size if one is given. `what` names them in messages."""
        if isinstance(cards, str):  # as a record spells them, which is the quick way
            words = cards.split()
            found = sum([self._bits.get(word, 0) for word in words])
            if found.bit_count() == len(words) and size in (None, len(words)):
                return found
        numbers = self.read_list(cards, what)
        if size is not None and len(numbers) != size:
            raise InvalidInput(f"{what} must have {size} card{'s' * (size != 1)}, not {len(numbers)}")
        return sum(1 << number for number in numbers)

    def check_apart(self, piles: dict[str, int]) -> None:
        """Refuse a card that lies in two of the named piles."""
        named = list(piles.items())
        for i, (first, cards) in enumerate(named):
            for second, others in named[i + 1 :]:
                if cards & others:
                    twice = self.words(cards & others)[0]
                    raise InvalidInput(f"{twice} is dealt twice: in {first} and in {second}")

    def renamed(self, suits: Sequence[str], but: str = "") -> tuple[int, ...]:
        """Return each card's number once the first SUITS have become these. The ranks in `but` keep their suits."""
        becomes = dict(zip(SUITS, suits, strict=False))
        new = (name if name[1] in but else becomes.get(name[0], name[0]) + name[1] for name in self.names)
        return tuple(map(self.names.index, new))

    def words(self, cards: int) -> list[str]:
        """A set of cards as a player would sort it, from the highest down."""
        return [self.names[card] for card in reversed(members_of(cards))]

    def text(self, cards: int) -> str:
        """Return a set of cards as words with spaces between them, from the highest down."""
        return " ".join(self.words(cards))


def hands_for(seats: int, hands: object) -> Sequence[Cards]:
    """Return `hands` if it is a list with one entry for each seat, or raise InvalidInput."""
    if isinstance(hands, str) or not isinstance(hands, Sequence) or len(hands) != seats:
        raise InvalidInput(f"hands must be a list of {seats} hands, one for each seat, not {quoted(hands)}")
    return hands
