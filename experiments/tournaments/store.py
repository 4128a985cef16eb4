"""A tournament's folder: a manifest, and a Parquet file for each shard."""

import dataclasses
import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tricklab.simulator import InvalidInput
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import quoted, whole_number
from tricklab.simulator.support.files import read_text, write_atomically
from tricklab.simulator.support.formats import Format, check_format, entry, parse_json

from .config import MAX_AGENTS, MAX_DEALS, TournamentConfig
from .games import as_arrow, places, words_of
from .plan import Plan, pairings
from .shard import Played
from .stopping import Stopping

FOLDER_FORMAT = Format("tricklab-tournament-folder", 1)
MANIFEST, GAMES_FOLDER = "manifest.json", "games"
_MAX_MANIFEST_BYTES = 10_000_000
_MAY_CHANGE = ("observations", "anchor", "stopping", "timeout", "software")


def _manifest(config: TournamentConfig) -> dict[str, Any]:
    plan = config.plan
    found = {"game": plan.game.name, "rules": plan.game.options, "seed": plan.seed, "cards": plan.cards}
    found |= {"agents": config.agents, "rivals": config.rivals, "by_matches": plan.by_matches}
    found |= {"on_fault": "forfeit" if plan.forfeits else "stop", "observations": plan.observations}
    found |= {"anchor": config.anchor, "stopping": dataclasses.asdict(config.stopping), "timeout": config.timeout}
    found |= {"software": {name: version(name) for name in ("tricklab", "numpy", "numba", "pyarrow")}}
    return json.loads(json.dumps(FOLDER_FORMAT.stamp() | found))


def _read_manifest(folder: Path) -> dict[str, Any]:
    text = read_text(folder / MANIFEST, _MAX_MANIFEST_BYTES)
    try:
        stored = parse_json(text, _MAX_MANIFEST_BYTES)
        check_format(stored, FOLDER_FORMAT)
    except InvalidInput as error:
        raise InvalidInput(f"cannot use {folder / MANIFEST}: {error}") from None
    return stored


def stored_config(folder: Path) -> TournamentConfig:
    """Read and check what a folder's manifest says was asked."""
    stored = _read_manifest(folder)
    try:
        game, agents = game_class(stored.get("game"))(**entry(stored, "rules", dict)), entry(stored, "agents", list)
        labels = tuple(entry(agent, "label", str) for agent in agents)
        whole_number("the number of agents", len(labels), 2, MAX_AGENTS)
        rivals = whole_number("rivals", stored.get("rivals"), 1, MAX_AGENTS)
        seed = whole_number("seed", stored.get("seed"), 0, MAX_SEED)
        observations = whole_number("observations", stored.get("observations"), 1, MAX_DEALS)
        kind = bool(stored["by_matches"]), stored["cards"], stored["on_fault"] == "forfeit"
        plan = Plan(game, labels, pairings(len(labels), rivals), seed, observations, *kind, keeps_moves=True)
        asked = entry(stored, "stopping", dict)
        rates = (None, None) if asked["gap"] is None else (asked["alpha"], asked["beta"])
        stopping = Stopping.checked(asked["gap"] is not None, asked["gap"], rates[0], rates[1], asked["precision"])
        return TournamentConfig(plan, agents, rivals, stored["anchor"], stopping, stored["timeout"])
    except (InvalidInput, KeyError, TypeError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InvalidInput(f"cannot use {folder / MANIFEST}: {reason}") from None


class Store:
    """Reads and writes the shards in a tournament's folder."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self._plan = folder, plan

    def begin(self, config: TournamentConfig) -> None:
        """Write the manifest, or refuse a folder that holds another tournament. The caller has claimed the folder."""
        wanted = _manifest(config)
        if (self.folder / MANIFEST).exists():
            stored = _read_manifest(self.folder)
            stored["tricklab"], wanted["tricklab"] = (
                entry(x, "software", dict).get("tricklab") for x in (stored, wanted)
            )
            for was, now in zip(entry(stored, "agents", list), wanted["agents"], strict=False):
                if isinstance(was, dict) and now["spec"] is not None:  # the spec says who plays, whatever its label
                    was["label"] = now["label"]
            for name in (name for name in wanted if name not in _MAY_CHANGE and stored.get(name) != wanted[name]):
                was, now = stored.get(name), wanted[name]
                if name == "agents" and isinstance(was, list) and len(was) == len(now):
                    was, now = next(pair for pair in zip(was, now, strict=True) if pair[0] != pair[1])
                raise InvalidInput(
                    f"the tournament in {self.folder} has {name} {json.dumps(was)[:300]}, not {json.dumps(now)[:300]}: "
                    "repeat its command to go on with it, or choose another folder"
                )
            del wanted["tricklab"]
            wanted["observations"] = max(wanted["observations"], entry(stored, "observations", int))
        elif strays := sorted(file.name for file in self.folder.iterdir() if not file.name.startswith(".")):
            raise InvalidInput(f"{self.folder} holds {quoted(strays[0])} and no tournament: choose another folder")
        write_atomically(self.folder / MANIFEST, [json.dumps(wanted, indent=2).encode(), b"\n"])
        (self.folder / GAMES_FOLDER).mkdir(exist_ok=True)
        for draft in (self.folder / GAMES_FOLDER).glob(".*.tmp"):  # of a run that was killed
            draft.unlink()

    def _file(self, shard: range) -> Path:
        return self.folder / GAMES_FOLDER / f"{shard.start:010}.parquet"

    def write(self, played: Played) -> None:
        """Store a shard, whole or not at all."""
        facts = {**FOLDER_FORMAT.stamp(), "seconds": played.seconds.tolist(), "moves": played.moves.tolist()}
        table, packed = as_arrow(self._plan, played), pa.BufferOutputStream()
        table = table.replace_schema_metadata({"tricklab": json.dumps(facts)})
        repeating = [name for name in table.column_names if name != "moves"]
        pq.write_table(table, packed, compression="zstd", use_dictionary=repeating, write_page_checksum=True)
        write_atomically(self._file(played.shard), [packed.getvalue()])

    def read(self, shard: range, *, in_part: bool = False) -> Played | None:
        """Return a stored shard, or None if it is missing. Only with `in_part` does one count that is cut short."""
        plan, file = self._plan, self._file(shard)
        if not file.exists():
            return None
        try:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
            facts = json.loads(table.schema.metadata[b"tricklab"])
            check_format(facts, FOLDER_FORMAT)
            held = min(len(table) // plan.rows_each, len(shard))
            table, found = table[: held * plan.rows_each], range(shard.start, shard.start + held)
            if table[table.column_names[0]][0].as_py() != shard.start:
                raise ValueError("it holds other deals than its name says")
            played = Played(found, {}, np.array(facts["seconds"]), np.array(facts["moves"]))
            derived, words = places(plan, found), words_of(plan)
            for name in (name for name in table.column_names if name not in derived):
                column = table[name].combine_chunks()
                if name in words:
                    column = pc.index_in(column.dictionary_decode(), pa.array(words[name]))
                if pa.types.is_large_string(column.type):
                    played.texts[name] = column
                else:
                    played.numbers[name] = column.to_numpy(zero_copy_only=False)
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, IndexError) as error:
            raise InvalidInput(f"{file} is damaged ({error}); delete it, and the tournament plays it again") from None
        return played if in_part or held == len(shard) else None

    def has_later(self, observation: int) -> bool:
        """Tell whether any shard is stored that begins after an observation."""
        last = max((file.name for file in (self.folder / GAMES_FOLDER).glob("[0-9]*.parquet")), default="")
        return last > self._file(range(observation, observation + 1)).name

    def beginning(self, observations: int) -> Iterator[Played]:
        """Yield the shards of the first observations, as far as they are there without a gap."""
        for shard in dataclasses.replace(self._plan, observations=observations).shards():
            if (played := self.read(shard, in_part=True)) is not None:
                yield played
            if played is None or played.shard != shard:
                return
