"""The table of games: a row for each playing of each deal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.simulator import Deal, InvalidInput
from tricklab.simulator.model.internals import spec_of, statistics_of
from tricklab.simulator.model.moves import play_all, split_moves

from .plan import Plan
from .shard import Played

if TYPE_CHECKING:
    import pandas as pd


def words_of(plan: Plan) -> dict[str, Sequence[str]]:
    """Return the word for each code, for the columns that hold codes."""
    return {
        **statistics_of(plan.game).fact_labels,
        **{f"agent_{seat}": plan.labels for seat in range(plan.game.players)},
    }


def places(plan: Plan, shard: range) -> dict[str, Any]:
    """The columns that follow from the plan."""
    observation, deal, pair, table = (
        part.ravel() for part in np.indices((len(shard), plan.deals_each, len(plan.groups), len(plan.tables)), np.int32)
    )
    observation += shard.start
    columns = {"match": observation, "deal": deal} if plan.by_matches else {"deal": observation}
    agents = {f"agent_{seat}": np.tile(codes, len(shard)) for seat, codes in enumerate(plan.agents)}
    return columns | {"pair": pair.astype(np.int16), "table": table.astype(np.int16)} | agents


def as_arrow(plan: Plan, played: Played) -> Any:
    """Return a shard's playings as an Arrow table."""
    import pyarrow as pa

    columns = places(plan, played.shard) | played.numbers
    for name, words in words_of(plan).items():
        columns[name] = pa.DictionaryArray.from_arrays(columns[name].astype(np.int16), list(words))
    return pa.table(columns | played.texts)


def as_frame(plan: Plan, shards: Iterable[Played]) -> pd.DataFrame:
    """Return the playings of some shards as one DataFrame."""
    import pyarrow as pa

    return pa.concat_tables([as_arrow(plan, played) for played in shards]).to_pandas()


def deal_of(plan: Plan, row: Mapping[str, Any]) -> Deal:
    """Deal a row's cards, and play its moves again."""
    game = plan.game
    if not hasattr(row, "keys") or "moves" not in row:
        raise InvalidInput(
            "expected a row of games with its cards and moves: a tournament keeps those only with out=FOLDER"
        )
    cards = {**row, "hands": [row[f"hand_{seat}"] for seat in range(game.seats)]}
    match = None
    if plan.by_matches:
        totals = [int(row[f"total_{seat}"]) for seat in np.argsort(plan.players[row["deal"]])]
        match = {**row, "deal": int(row["deal"]) + 1, "deals": plan.deals_each, "totals": totals}
    deal = spec_of(game).build_deal(cards, match)
    play_all(deal, split_moves(game, row["moves"]))
    return deal
