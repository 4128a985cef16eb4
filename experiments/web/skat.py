"""Skat, for the pages."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from tricklab.simulator import Skat
from tricklab.simulator.drawing.scene import SheetRow
from tricklab.simulator.games.skat.cards import DECK, KIND_NAMES, is_null
from tricklab.simulator.games.skat.declarations import declarations_in_use, most_matadors
from tricklab.simulator.games.skat.moves import (
    DECLARATIONS,
    FIRST_BID,
    FIRST_DECLARATION,
    SKAT_SHOWN,
    TERM_WORDS,
    declaration_words,
)
from tricklab.simulator.games.skat.position import SkatDeal, SkatPosition, SkatView
from tricklab.simulator.games.skat.scoring import card_points, matadors_of
from tricklab.simulator.games.skat.state import HAND_SIZE, as_rules
from tricklab.simulator.games.skat.values import POINTS_TO_WIN, full_terms, game_value, levels_reached
from tricklab.simulator.model.internals import state_of

from .face import GameFace, Json, steps_of
from .limits import MAX_DEALS

_CARDS_TO_PICK = {"discard": 2, "pool": HAND_SIZE}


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


class SkatFace(GameFace):
    """Skat's auction, declarations and workings."""

    kind = Skat
    usual_rules: ClassVar = {"length": 9}
    ranges: ClassVar = {"length": (1, MAX_DEALS)}
    on_paper = 3, 6

    def paper_options(self) -> list[Json]:
        options = super().paper_options()
        return [x | {"choices": [*x["choices"], "bierlachs"]} if x["name"] == "scoring" else x for x in options]

    def facts(self, position: SkatPosition) -> Json:
        names = "bid", "kind", "declaration", "kontras", "is_bock", "is_schieberamsch"
        declarer = None if position.declarer is None else position.players[position.declarer]
        shown = position.shown_skat if isinstance(position, SkatView) else []
        return {name: getattr(position, name) for name in names} | {"declarer": declarer, "shown_skat": shown}

    def own_facts(self, view: SkatView) -> Json:
        codes = map(view.game.move_code, view.legal_moves if view.phase in ("pickup", "declare") else [])
        games = [DECLARATIONS[code - FIRST_DECLARATION] for code in codes if FIRST_DECLARATION <= code < FIRST_BID]
        return {
            "declarations": [_valued(view, *game) for game in games],
            "to_pick": _CARDS_TO_PICK[view.phase] - len(view.laid_down) if view.phase in _CARDS_TO_PICK else 0,
            "picked_up": DECK.words(state_of(view).taken[view.seat]) if view.phase == "discard" else [],
            "laid_down": view.laid_down,
            "points": view.trick_points[view.seat],
            "may_give_up": view.phase == "play" and view.seat == view.declarer,
        }

    def outcome(self, deal: SkatDeal) -> Json:
        points = {player: card_points(state_of(deal), seat) for seat, player in enumerate(deal.players[:3])}
        return {"dealt_skat": deal.dealt_skat, "discards": deal.discards, "points": points}

    def sheet_row(self, game: Skat, row: SheetRow, names: Sequence[str]) -> Json:
        told = row.about["player"] or ""
        players = [told] if told in names else [name for name in names if f" + {name} + " in f" + {told} + "]
        found = {name: row.about.get(name) for name in ("game", "points", "round")}
        return found | {"players": list(map(names.index, players)), "working": steps_of(row.working)}

    def counter_facts(self, options: Mapping[str, Any]) -> Json:
        game = Skat(**{name: value for name, value in options.items() if name not in ("scoring", "limit")})
        return {
            "declarations": [
                _described(game, kind, terms) | {"most_matadors": 0 if is_null(kind) else most_matadors(kind)}
                for kind, terms in declarations_in_use(as_rules(game))
            ],
            "bids": game.bid_ladder,
        }
