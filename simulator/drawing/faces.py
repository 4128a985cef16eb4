"""The faces of the cards. Suits and court figures are paths, so they look the same without any font of symbols."""

import re
from collections.abc import Collection, Mapping, Sequence
from html import escape

WIDTH, HEIGHT = 60, 84
BACK = "back"
_COURTS = "JQK"

# Each suit fills a square from -10 to 10.
_SUITS = {
    "D": "M0-10Q3.5-4.5 8 0Q3.5 4.5 0 10Q-3.5 4.5-8 0Q-3.5-4.5 0-10Z",
    "H": "M0 9.5C-3 5-9.5 1-9.5-4.2C-9.5-10-2-11 0-5C2-11 9.5-10 9.5-4.2C9.5 1 3 5 0 9.5Z",
    "S": "M0-10C3-5.5 9-2.5 9 2.2C9 7 3 7.5 1 4Q1.3 8 3.5 10H-3.5Q-1.3 8-1 4C-3 7.5-9 7-9 2.2C-9-2.5-3-5.5 0-10Z",
    "C": "M-2.4-1.7A4.5 4.5 0 1 1 2.4-1.7A4.5 4.5 0 1 1 1 4Q1.3 8 3.5 10H-3.5Q-1.3 8-1 4A4.5 4.5 0 1 1-2.4-1.7Z",
}
_GERMAN_SUITS = _SUITS | {  # bells, leaves and acorns
    "D": "M-1.6-10h3.2v2.2A8 8 0 0 1 7.9-1H-7.9A8 8 0 0 1-1.6-7.8Z"
    "M-8 .8H8A8 8 0 0 1 2 7.8 2 2 0 0 1-2 7.8 8 8 0 0 1-8 .8Z",
    "S": "M0-10C2-6 9-4 8.5 2Q7.5 7 1 6.5V-2H-1V6.5Q-7.5 7-8.5 2C-9-4-2-6 0-10ZM-.5 0H.5L1.5 10H-1.5Z",
    "C": "M0-10Q5.5-7 5 0H-5Q-5.5-7 0-10ZM-7 1.3H7Q7 7 1.2 7.5V10H-1.2V7.5Q-7 7-7 1.3Z",
}
_TWO_INKS = {"D": "#c8102e", "H": "#c8102e", "S": "#16181d", "C": "#16181d"}
_FOUR_INKS = _TWO_INKS | {"D": "#b86200", "S": "#11703a"}  # as on the cards of German tournaments
LOOKS = {
    "french": (_SUITS, _TWO_INKS),
    "four-colours": (_SUITS, _FOUR_INKS),
    "german": (_GERMAN_SUITS, _FOUR_INKS | {"C": "#5b3a14"}),
}
_HATS = {
    "K": '<path d="M-8-13l-2-12 6 6 4-9 4 9 6-6-2 12z" fill="#e0a526"/>'
    '<path d="M-6-5q6 5 12 0l-6 11z" fill="#8a8f99"/>',
    "Q": '<path d="M-7-14q-7 9-3 17h4v-14zM7-14q7 9 3 17h-4v-14z" fill="#9a5b26"/>'
    '<path d="M-8-13l1-6 4 2 3-6 3 6 4-2 1 6z" fill="#e0a526"/>',
    "J": '<path d="M2-18q2-9 9-9-1 7-7 10z" fill="#e0a526"/><path d="M-10-12q0-8 10-8t9 8z"/>',
}
_TOP_AND_BOTTOM = [(x, y) for x in (-1, 1) for y in (-3, 3)]
_SIX, _EIGHT = [*_TOP_AND_BOTTOM, (-1, 0), (1, 0)], [*_TOP_AND_BOTTOM, (-1, -1), (1, -1), (-1, 1), (1, 1)]
_PIPS: dict[str, Sequence[tuple[int, float]]] = {
    "2": [(0, -3), (0, 3)],
    "3": [(0, -3), (0, 0), (0, 3)],
    "4": _TOP_AND_BOTTOM,
    "5": [*_TOP_AND_BOTTOM, (0, 0)],
    "6": _SIX,
    "7": [*_SIX, (0, -1.5)],
    "8": [*_SIX, (0, -1.5), (0, 1.5)],
    "9": [*_EIGHT, (0, 0)],
    "T": [*_EIGHT, (0, -2), (0, 2)],
}


def _pip(suit: str, x: float, y: float, scale: float) -> str:
    return f'<use href="#tl-{suit}" transform="translate({x:g} {y:g})scale({scale:g})"/>'


def _middle(suit: str, rank: str) -> str:
    if rank in _PIPS:
        return "".join(_pip(suit, 38 + 10 * x, 42 + 9 * y, 0.52) for x, y in _PIPS[rank])
    if rank == "A":
        return _pip(suit, 36, 46, 1.5)
    bust = '<path d="M-15 33v-20q0-11 15-12 15 1 15 12v20z"/><circle cy="-8" r="7.5" fill="#f6d7b0"/>'
    eyes = '<path d="M-4-9h2M2-9h2" stroke="#16181d" stroke-width="1.4"/>'
    panel = '<rect x="-16" y="-34" width="32" height="68" rx="3" fill="#f3efe2"/>'
    badge = f'<g fill="#fff">{_pip(suit, 0, 19, 0.75)}</g>'
    return f'<g transform="translate(38 42)">{panel}{bust}{eyes}{_HATS[rank]}{badge}</g>'


def _face(card: str, courts: str, inks: Mapping[str, str]) -> str:
    blank = f'<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#fff" stroke="#7b828c"/>'
    if card == BACK:
        pattern = '<rect x="4" y="4" width="52" height="76" rx="4" fill="#34508c"/>'
        return f'<g id="tl-{BACK}">{blank}{pattern}<path d="M30 22l14 20-14 20-14-20z" fill="#6d88c4"/></g>'
    suit, rank = card[0], card[1]
    narrow = ' textLength="17" lengthAdjust="spacingAndGlyphs"' * (rank == "T")
    index = f'<text x="11" y="19" font-size="17" font-weight="700" text-anchor="middle"{narrow}>'
    corner = (
        f"{index}{rank.translate(str.maketrans(_COURTS, courts)).replace('T', '10')}</text>{_pip(suit, 11, 31, 0.72)}"
    )
    return f'<g id="tl-{card}" fill="{inks[suit]}">{blank}{corner}{_middle(suit, rank)}</g>'


def definitions(drawing: str, courts: str = _COURTS, look: str = "french") -> str:
    """Return the SVG `<defs>` of the cards that a drawing uses. `courts` are the letters of jack, queen and king."""
    cards = dict.fromkeys(re.findall(r'<use href="#tl-(\w+)"', drawing))
    shapes, inks = LOOKS[look]
    suits = "".join(f'<path id="tl-{suit}" d="{path}"/>' for suit, path in shapes.items())
    return f"<defs>{suits}{''.join(_face(card, courts, inks) for card in cards)}</defs>"


def card_at(card: str | None, x: float, y: float, is_dimmed: bool = False, outline: str | None = None) -> str:
    """Return SVG that places one card. None is a card that lies face down."""
    shape = f'x="{x:g}" y="{y:g}" width="{WIDTH}" height="{HEIGHT}" rx="6"'
    shade = f'<rect {shape} fill="#0b2a1c" opacity=".42"/>' * is_dimmed
    frame = f'<rect {shape} fill="none" stroke="{outline}" stroke-width="4"/>' if outline else ""
    return f'<use href="#tl-{card or BACK}" x="{x:g}" y="{y:g}"/>{shade}{frame}'


def fan(cards: Sequence[str | None], x: float, y: float, width: float, dimmed: Collection[str] = ()) -> str:
    """Return SVG for a row of cards, overlapped as far as `width` requires."""
    step = round(min(WIDTH + 4 if any(cards) else 16, (width - WIDTH) / max(len(cards) - 1, 1)), 1)
    return "".join(card_at(card, x + step * place, y, card in dimmed) for place, card in enumerate(cards))


def as_svg(drawing: str, width: int, height: int, description: str, has_definitions: bool = True) -> str:
    """Wrap a drawing into a whole SVG element. `description` is for screen readers."""
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    about = f'role="img" aria-label="{escape(description)}" font-family="Helvetica,Arial,sans-serif"'
    content = definitions(drawing) * has_definitions + drawing
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {about}>{content}</svg>'


def draw_hand(cards: Sequence[str]) -> str:
    """Return an SVG picture of some cards."""
    width = min(max(len(cards), 1) * (WIDTH + 4), 780)
    return as_svg(fan(cards, 1, 1, width - 2), width, HEIGHT + 2, " ".join(cards) or "no cards")
