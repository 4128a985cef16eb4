"""Which declarations and bids a rule set has, and how a declaration is read from words."""

from ...support.errors import IllegalMove, UnknownMove, quoted, unknown
from .cards import CLUBS, GRAND, KIND_NAMES, NULL, RAMSCH, REVOLUTION, SAXON, is_null
from .moves import (
    ANNOUNCEMENTS,
    DECLARATION_MOVE,
    DECLARATIONS,
    HAND,
    OUVERT,
    SCHNEIDER,
    SCHWARZ,
    SKAT_SHOWN,
    SPITZE,
    TERM_WORDS,
    declaration_words,
)
from .state import Rules
from .values import full_terms, game_value, is_made, levels_reached

DECLARATION_WORDS = (*KIND_NAMES[:RAMSCH], *TERM_WORDS)
_WAYS_TO_WIN = ((61, 5), (119, 9), (120, 10))  # points and tricks: plain, schneider, schwarz


def most_matadors(kind: int) -> int:
    """Return how many trumps a kind of game has."""
    return 11 if kind <= CLUBS else 4


def why_not_in_rules(rules: Rules, kind: int, terms: int) -> str | None:
    """Return why these rules don't have a game, or None if they do."""
    needed = {
        "saxon_spitze": kind == SAXON,
        "revolution": kind == REVOLUTION,
        "spitze": terms & SPITZE,
        "rum": terms & SKAT_SHOWN,
    }
    for option, is_needed in needed.items():
        if is_needed and not getattr(rules, option):
            return f"it needs the house rule {option}"
    if terms & SKAT_SHOWN and full_terms(rules, kind, terms) & HAND:
        return "a Rum takes the skat up, so it is no hand game"
    announces = not is_null(kind) and terms & (SCHNEIDER | SCHWARZ | OUVERT)
    if announces and not terms & HAND and not rules.free_announcements:
        return "schneider, schwarz and ouvert can only be announced in a hand game"
    return None


def _spoken(rules: Rules, kind: int, terms: int) -> int:
    """The terms as they are printed: hand always, and none that a higher announcement includes."""
    if kind == REVOLUTION:
        return terms & ~(HAND | OUVERT)
    full = full_terms(rules, kind, terms)
    if full & OUVERT and kind != NULL and not rules.free_announcements:
        return full & ~(SCHNEIDER | SCHWARZ)
    return full & ~SCHNEIDER if full & SCHWARZ else full


def spoken_words(rules: Rules, kind: int, terms: int) -> str:
    """Return a declaration as it is printed."""
    return declaration_words(kind, _spoken(rules, kind, terms))


def declarations_in_use(rules: Rules) -> list[tuple[int, int]]:
    """Return the kind and the spoken terms of every declaration that these rules have."""
    return [
        (kind, terms)
        for kind, terms in DECLARATIONS
        if why_not_in_rules(rules, kind, terms) is None and _spoken(rules, kind, terms) == terms
    ]


def read_declaration(rules: Rules, text: str) -> tuple[int, int]:
    """The kind and the spoken terms of a declaration whose words come in any order. `rum` counts as one."""
    words = text.lower().split()
    for word in words:
        if word not in DECLARATION_WORDS:
            raise UnknownMove(unknown("word in a declaration", word, DECLARATION_WORDS))
    kinds = {KIND_NAMES.index(word) for word in words if word in KIND_NAMES}
    if kinds == {NULL, REVOLUTION}:
        kinds = {REVOLUTION}
    if len(kinds) != 1:
        raise UnknownMove(f"{quoted(text)} must name one game: {', '.join(KIND_NAMES[:RAMSCH])}")
    kind = kinds.pop()
    terms = sum({TERM_WORDS[word] for word in words if word in TERM_WORDS})
    if is_null(kind) and terms & ANNOUNCEMENTS & ~OUVERT:
        raise IllegalMove(f"{quoted(text)} is no game: a null has no schneider, schwarz or Spitze")
    return kind, _spoken(rules, kind, terms)


def declaration_move(rules: Rules, text: str) -> int:
    """Parse a declaration into its move, or raise IllegalMove."""
    kind, terms = read_declaration(rules, text)
    if terms & SKAT_SHOWN:
        game = declaration_words(kind, terms & ~SKAT_SHOWN)
        raise IllegalMove(f"rum is a move of its own: say rum, lay two cards down, and then say {game}")
    if terms & (SCHNEIDER | SCHWARZ) and not rules.free_announcements:
        terms |= HAND  # as a move, the announcement can mean nothing else
    return DECLARATION_MOVE[kind, terms]


def bid_ladder(rules: Rules) -> tuple[int, ...]:
    """The values that a won game can have."""
    games = {(kind, full_terms(rules, kind, terms)) for kind, terms in declarations_in_use(rules)}
    if rules.rum:
        games |= {(kind, terms | SKAT_SHOWN) for kind, terms in games if not terms & HAND}
    if rules.schenken:  # an offer that is refused
        games |= {(GRAND, terms | SCHNEIDER) for kind, terms in games if kind == GRAND and not terms & ANNOUNCEMENTS}
    values = {
        game_value(rules, kind, terms | levels_reached(rules, terms, points, tricks), matadors)
        for kind, terms in games
        for points, tricks in _WAYS_TO_WIN
        if is_null(kind) or is_made(rules, kind, terms, points, tricks, True)
        for matadors in range(1, most_matadors(kind) + 1)
    }
    return tuple(sorted(values))
