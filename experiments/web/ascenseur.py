"""Ascenseur, for the pages."""

from collections.abc import Mapping
from typing import Any, ClassVar

from tricklab.simulator import Ascenseur
from tricklab.simulator.games.ascenseur.game import ORDERS, SCORE_LIMITS
from tricklab.simulator.games.ascenseur.position import AscenseurDeal, AscenseurPosition, AscenseurView
from tricklab.simulator.games.ascenseur.sheet import working
from tricklab.simulator.games.ascenseur.state import MOST_CARDS
from tricklab.simulator.games.ascenseur.tally import MAX_PLAYERS_ON_PAPER, paper_rules

from .face import GameFace, Json, steps_of


class AscenseurFace(GameFace):
    """Ascenseur's bets and trumps."""

    kind = Ascenseur
    usual_rules: ClassVar = {"max_cards": 7}
    ranges: ClassVar = {"max_cards": (1, MOST_CARDS)} | {name: (0, most) for name, most in SCORE_LIMITS.items()}
    most_on_paper = MAX_PLAYERS_ON_PAPER

    def options(self) -> list[Json]:
        return [option | {"choices": ORDERS} if option["name"] == "order" else option for option in super().options()]

    def facts(self, position: AscenseurPosition) -> Json:
        names = "cards", "turned", "trump", "forbidden_bet", "weight"
        bets = dict(zip(position.players, position.bets, strict=False))
        return {name: getattr(position, name) for name in names} | {"bets": bets}

    def own_facts(self, view: AscenseurView) -> Json:
        return {}

    def outcome(self, deal: AscenseurDeal) -> Json:
        return {}

    def sheet_row(self, rules: Mapping[str, Any], row: Mapping[str, Any], names: tuple[str, ...]) -> Json:
        game = paper_rules(len(names), rules)
        bets, tricks = ([row[f"{name} {what}"] for name in names] for what in ("bet", "tricks"))
        workings = [steps_of(working(game, *call)) for call in zip(bets, tricks, strict=True)]
        return {"cards": row["cards"], "weight": row["weight"], "bets": bets, "tricks": tricks, "workings": workings}
