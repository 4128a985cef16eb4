"""Skat, for the pages."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from tricklab.simulator import Skat
from tricklab.simulator.drawing.scene import SheetRow
from tricklab.simulator.games.skat.cards import CLUBS, DECK, GRAND, KIND_NAMES, NULL, REVOLUTION, TRUMPS, is_null
from tricklab.simulator.games.skat.declarations import declarations_in_use, most_matadors
from tricklab.simulator.games.skat.moves import (
    DECLARATIONS,
    FIRST_BID,
    FIRST_DECLARATION,
    HAND,
    OUVERT,
    SKAT_SHOWN,
    TERM_WORDS,
    declaration_words,
)
from tricklab.simulator.games.skat.outcome import Outcome
from tricklab.simulator.games.skat.position import SkatDeal, SkatPosition, SkatView
from tricklab.simulator.games.skat.queue import next_queue
from tricklab.simulator.games.skat.scoring import card_points, matadors_of
from tricklab.simulator.games.skat.sheet import ListEntry
from tricklab.simulator.games.skat.state import HAND_SIZE, as_rules, is_open
from tricklab.simulator.games.skat.tally import BIERLACHS_LIMIT, MOST_LIMIT, SkatTally
from tricklab.simulator.games.skat.values import (
    POINTS_TO_WIN,
    base_value,
    full_terms,
    game_value,
    levels_reached,
    null_value,
)
from tricklab.simulator.model.internals import state_of

from .face import GameFace, Json, steps_of
from .limits import MAX_DEALS

_CARDS_TO_PICK = {"discard": 2, "pool": HAND_SIZE}
_MULTIPLIERS = (2, 3, 4, 5, 6)


def _described(game: Skat, kind: int, spoken: int) -> Json:
    terms = full_terms(as_rules(game), kind, spoken)
    words = [word for word, flag in TERM_WORDS.items() if terms & flag]
    return {"move": declaration_words(kind, spoken), "kind": KIND_NAMES[kind], "terms": words}


def _valued(view: SkatView, kind: int, spoken: int) -> Json:
    """Describe a declaration with its value if it is just made. In a hand game the skat may yet change that."""
    rules, state = as_rules(view.game), state_of(view)
    terms = full_terms(rules, kind, spoken) | int(state.terms) & SKAT_SHOWN
    matadors = int(matadors_of(kind, int(state.hands[view.seat] | state.laid[view.seat])))
    value = game_value(rules, kind, terms | levels_reached(rules, terms, POINTS_TO_WIN, 1), matadors)
    return _described(view.game, kind, spoken) | {"matadors": matadors, "value": value, "is_overbid": value < view.bid}


@lru_cache(maxsize=256)
def _dearest_games(game: Skat) -> list[tuple[int, int]]:
    """Return each kind of game at its highest value without announcements."""
    games = declarations_in_use(as_rules(game))
    return [
        (kind, terms)
        for kind, terms in games
        if terms == (HAND | OUVERT if kind == NULL else HAND) or kind == REVOLUTION
    ]


def _most_worth(view: SkatView) -> int:
    """Return the highest value of a game without announcements, as far as a hand's own cards tell."""
    return max(_valued(view, *game)["value"] for game in _dearest_games(view.game))


def _bock_rounds(game: Skat, queue: int) -> int:
    """Count the Bock rounds that are owed, with the one under way. Each is for one of the latest deals to cause one."""
    return -(-queue // next_queue(as_rules(game), 0, True)) if queue else 0


class SkatFace(GameFace):
    """Skat's auction, declarations and workings."""

    kind = Skat
    usual_rules: ClassVar = {"length": 9}
    ranges: ClassVar = {"length": (1, MAX_DEALS)}
    on_paper = 3, 6

    def paper_options(self) -> list[Json]:
        options = super().paper_options()
        limit = {"name": "limit", "default": BIERLACHS_LIMIT, "choices": None, "range": (1, MOST_LIMIT)}
        return [
            *(x | {"choices": [*x["choices"], "bierlachs"]} if x["name"] == "scoring" else x for x in options),
            limit,
        ]

    def facts(self, position: SkatPosition) -> Json:
        names = "bid", "kind", "declaration", "kontras", "is_bock", "is_schieberamsch"
        declarer = None if position.declarer is None else position.players[position.declarer]
        shown = position.shown_skat if isinstance(position, SkatView) else []
        state = state_of(position)
        found = {"declarer": declarer, "shown_skat": shown, "is_open": bool(is_open(state))}
        found |= {"bock_rounds": _bock_rounds(position.game, int(state.queue))}
        return {name: getattr(position, name) for name in names} | found

    def own_facts(self, view: SkatView) -> Json:
        codes = map(view.game.move_code, view.legal_moves if view.phase in ("pickup", "declare") else [])
        games = [DECLARATIONS[code - FIRST_DECLARATION] for code in codes if FIRST_DECLARATION <= code < FIRST_BID]
        return {
            "declarations": [_valued(view, *game) for game in games],
            "to_pick": _CARDS_TO_PICK[view.phase] - len(view.laid_down) if view.phase in _CARDS_TO_PICK else 0,
            "picked_up": DECK.words(state_of(view).taken[view.seat]) if view.phase == "discard" else [],
            "laid_down": view.laid_down,
            "most_worth": _most_worth(view) if view.phase in ("bid", "hold") and view.legal_moves else None,
            "points": view.trick_points[view.seat],
            "may_give_up": view.phase == "play" and view.seat == view.declarer,
        }

    def sorted_as_trumps(self, view: SkatView) -> int:
        return int(TRUMPS[GRAND]) if view.kind is None else super().sorted_as_trumps(view)

    def outcome(self, deal: SkatDeal) -> Json:
        points = {player: card_points(state_of(deal), seat) for seat, player in enumerate(deal.players[:3])}
        return {"dealt_skat": deal.dealt_skat, "discards": deal.discards, "points": points}

    def sheet_row(self, game: Skat, row: SheetRow, names: Sequence[str]) -> Json:
        entry, rules = row.source, as_rules(game)
        found = {name: row.about.get(name) for name in ("game", "points", "round")}
        found |= {"players": sorted(entry.scorers), "working": steps_of(entry.working_steps(rules))}
        return found | {"starts_bock": entry.bock_cause(rules) if game.bock else None}

    def guide(self, game: Skat) -> Json:
        rules, kinds = as_rules(game), [*range(CLUBS + 1), GRAND]
        values = {KIND_NAMES[kind]: [base_value(rules, kind, 0) * times for times in _MULTIPLIERS] for kind in kinds}
        nulls = {declaration_words(NULL, terms): null_value(NULL, terms) for terms in (0, HAND, OUVERT, HAND | OUVERT)}
        # Clubs hand with two, once won with 75 card points and once lost with 55.
        examples = (Outcome(CLUBS, HAND, 2, 2, 18, points, 5) for points in (75, 55))
        won, lost = (steps_of(ListEntry(0, 0, outcome=x, scorers=[0]).working_steps(rules)) for x in examples)
        return {"multipliers": _MULTIPLIERS, "values": values, "nulls": nulls, "won": won, "lost": lost}

    def counter_facts(self, game: Skat) -> Json:
        return {
            "declarations": [
                _described(game, kind, terms) | {"most_matadors": 0 if is_null(kind) else most_matadors(kind)}
                for kind, terms in declarations_in_use(as_rules(game))
            ],
            "bids": game.bid_ladder,
        }

    def due_facts(self, tally: SkatTally) -> Json:
        return {"bock_rounds": _bock_rounds(tally.game, tally.position.queue)}
