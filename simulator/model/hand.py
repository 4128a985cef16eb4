"""A list of cards that draws itself."""

from ..core.cards import SUITS, Cards, Deck
from ..drawing.faces import draw_hand

_EVERY_CARD = Deck([suit + rank for suit in SUITS for rank in "23456789TJQKA"])


class Hand(list[str]):
    """A list of cards in words, which a notebook shows as a picture.

    Example:
        >>> Hand("cj 10h")
        ['CJ', 'HT']
    """

    def __init__(self, cards: Cards = ()) -> None:
        super().__init__(_checked(cards) if isinstance(cards, str) else cards)

    def to_svg(self) -> str:
        """Return the picture that a notebook shows."""
        return draw_hand(_checked(self))

    _repr_svg_ = to_svg


def _checked(cards: Cards) -> list[str]:
    return [_EVERY_CARD.names[card] for card in _EVERY_CARD.read_list(cards, "the hand")]
