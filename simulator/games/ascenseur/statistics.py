"""What an Ascenseur player asks about many rounds: the bets, and how they went."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...compiled.struct import Array
from ...core.cards import SUIT_NAMES
from ...model.statistics import Facts, Statistics
from .state import SUIT_LENGTH


class AscenseurStatistics(Statistics):
    """Bets, tricks, and the sizes of the hands."""

    fact_labels: ClassVar = {"trump": (*SUIT_NAMES, "none")}

    def facts(self, states: Array) -> dict[str, Array]:
        trump = np.where(states["turns_card"], states["turned"] // SUIT_LENGTH, len(SUIT_NAMES))
        facts = {"cards": states["cards"].copy(), "trump": trump}
        for name, field in (("bet", "bets"), ("tricks", "tricks")):
            facts |= {f"{name}_{seat}": states[field][:, seat].copy() for seat in range(self.game.players)}
        return facts

    def tally(self, facts: Facts) -> dict[str, Array]:
        bets, tricks = (
            np.stack([facts[f"{name}_{seat}"] for seat in range(self.game.players)]) for name in ("bet", "tricks")
        )
        made = bets == tricks
        return {
            "made": made,
            "over": tricks > bets,
            "under": tricks < bets,
            "zero": bets == 0,
            "zero_made": made & (bets == 0),
        }

    def style(self, counts: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        shares = {"bets_made": "made", "took_too_many": "over", "took_too_few": "under", "bet_zero": "zero"}
        among_all = {share: (counts[name], counts["deals"]) for share, name in shares.items()}
        return among_all | {"zero_made": (counts["zero_made"], counts["zero"])}

    @property
    def group_names(self) -> Mapping[str, Sequence[str]]:
        seats = [*(f"seat {seat}" for seat in range(self.game.players - 1)), "dealer"]
        return {"seat": seats, "cards": [str(cards + 1) for cards in range(self.game.max_cards)]}

    def groups(self, facts: Facts) -> dict[str, Array]:
        return {"seat": np.arange(self.game.players)[:, None], "cards": facts["cards"] - 1}

    def dealt_piles(self, states: Array) -> dict[str, Array]:
        turned = states["turns_card"].astype(np.int64) << states["turned"].clip(0)
        return {f"hand_{seat}": states["played_by"][:, seat] for seat in range(self.game.players)} | {"turned": turned}
