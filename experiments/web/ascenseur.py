"""Ascenseur, for the pages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

from tricklab.simulator import Ascenseur, Game, InvalidInput
from tricklab.simulator.drawing.scene import SheetRow
from tricklab.simulator.games.ascenseur.game import ORDERS, SCORE_LIMITS
from tricklab.simulator.games.ascenseur.paper_rules import (
    FEWEST_ON_PAPER,
    MOST_ON_PAPER,
    OUTCOMES,
    SCORINGS,
    PaperRules,
)
from tricklab.simulator.games.ascenseur.position import AscenseurDeal, AscenseurPosition, AscenseurView
from tricklab.simulator.games.ascenseur.sheet import forbidden_bet, working_steps
from tricklab.simulator.games.ascenseur.state import MOST_CARDS
from tricklab.simulator.model.sheet import NextEntry
from tricklab.simulator.support.formulas import MAX_FORMULA_LENGTH

from .face import GameFace, Json, steps_of

_CARDS_IN_GUIDE = 3


class AscenseurFace(GameFace):
    """Ascenseur's bets and trumps."""

    kind = Ascenseur
    usual_rules: ClassVar = {"max_cards": 7}
    ranges: ClassVar = {"max_cards": (1, MOST_CARDS)} | {name: (0, most) for name, most in SCORE_LIMITS.items()}
    on_paper = FEWEST_ON_PAPER, MOST_ON_PAPER

    def options(self, kind: type[Game] | None = None) -> list[Json]:
        offered = (x for x in super().options(kind) if x["name"] not in ("suits", "ranks"))  # those are for research
        return [x | {"choices": ORDERS} if x["name"] == "order" else x for x in offered]

    def paper_options(self) -> list[Json]:
        special = {"scoring": {"choices": list(SCORINGS)}} | {x: {"longest": MAX_FORMULA_LENGTH} for x in OUTCOMES}
        return [x | special.get(x["name"], {}) for x in self.options(PaperRules) if x["name"] != "players"]

    def facts(self, position: AscenseurPosition) -> Json:
        names = "cards", "turned", "trump", "forbidden_bet", "weight"
        bets = dict(zip(position.players, position.bets, strict=False))
        return {name: getattr(position, name) for name in names} | {"bets": bets}

    def own_facts(self, view: AscenseurView) -> Json:
        return {}

    def outcome(self, deal: AscenseurDeal) -> Json:
        calls = zip(deal.players, deal.bets, deal.tricks, strict=True)
        return {"workings": {player: steps_of(working_steps(deal.game, *call)) for player, *call in calls}}

    def sheet_row(self, game: Ascenseur, row: SheetRow, names: Sequence[str]) -> Json:
        own = {"bets": row.by_player["bet"], "tricks": row.by_player["tricks"], "order": row.source}
        return own | {"penalties": row.by_player.get("penalty")} | {x: row.about[x] for x in ("cards", "weight")}

    def guide(self, game: Ascenseur) -> Json:
        paper = game if isinstance(game, PaperRules) else PaperRules(**game.options)
        cards = min(max(game.schedule), _CARDS_IN_GUIDE)
        calls = [
            (bet, tricks) for bet in sorted({0, cards - 1}) for tricks in range(cards + 1) if abs(bet - tricks) < 2
        ]
        with suppress(InvalidInput):  # a table's own formula may fail in a round that was not tried
            return {"cards": cards, "scores": [[*call, paper.score(*call, cards)] for call in calls]}
        return {"cards": cards, "scores": []}

    def planned(self, game: Ascenseur, start: NextEntry) -> Json:
        return {"forbidden": [forbidden_bet(game, start.cards, earlier) for earlier in range(start.cards + 1)]}
