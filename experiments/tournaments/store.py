"""A tournament's folder: a manifest, and a Parquet file for each shard."""

import dataclasses
import json
import sysconfig
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tricklab.agents.identity import HASH_MARK
from tricklab.simulator import InvalidInput
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.support.errors import one_of, quoted, whole_number
from tricklab.simulator.support.files import read_text, write_atomically
from tricklab.simulator.support.formats import Format, check_format, entry, parse_json

from .config import MAX_AGENTS, MAX_DEALS, TournamentConfig
from .games import as_arrow, places, words_of
from .plan import SEATINGS, Plan, pairings
from .shard import Played
from .stopping import Stopping

FOLDER_FORMAT = Format(
    "tricklab-tournament-folder", 2
)  # version 1 lacks the agents' settings and code, and the seating
MANIFEST, GAMES_FOLDER = "manifest.json", "games"
_MAX_MANIFEST_BYTES = 10_000_000
_MAY_CHANGE = ("version", "observations", "anchor", "stopping", "timeout", "software")
_PLAYED_BY = "tricklab", "python"
_DEALS_PLAYED_AGAIN = 96


def _manifest(config: TournamentConfig) -> dict[str, Any]:
    plan = config.plan
    found = {"game": plan.game.name, "rules": plan.game.options, "seed": plan.seed, "cards": plan.cards}
    found |= {"agents": config.agents, "rivals": config.rivals, "seating": plan.seating, "by_matches": plan.by_matches}
    found |= {"on_fault": "forfeit" if plan.forfeits else "stop", "observations": plan.observations}
    found |= {"anchor": config.anchor, "stopping": dataclasses.asdict(config.stopping), "timeout": config.timeout}
    software = {name: version(name) for name in ("tricklab", "numpy", "numba", "pyarrow")}
    found |= {"software": software | {"python": sysconfig.get_python_version()}}
    return json.loads(json.dumps(FOLDER_FORMAT.stamp() | found))


def _read_manifest(folder: Path) -> dict[str, Any]:
    text = read_text(folder / MANIFEST, _MAX_MANIFEST_BYTES)
    try:
        stored = parse_json(text, _MAX_MANIFEST_BYTES)
        check_format(stored, FOLDER_FORMAT)
    except InvalidInput as error:
        raise InvalidInput(f"cannot use {folder / MANIFEST}: {error}") from None
    return {"seating": "pairs"} | stored


def _differences(stored: Mapping[str, Any], wanted: Mapping[str, Any], is_upgraded: bool) -> Iterator[str]:
    """Yield in words each way in which a stored manifest is that of another tournament."""
    for name in (name for name in wanted if name not in (*_MAY_CHANGE, "agents") and stored.get(name) != wanted[name]):
        yield f"{name} {json.dumps(stored.get(name))[:300]}, not {json.dumps(wanted[name])[:300]}"
    if len(agents := entry(stored, "agents", list)) != len(wanted["agents"]):
        yield f"{len(agents)} agents, not {len(wanted['agents'])}"
    for was, now in zip(agents, wanted["agents"], strict=False):
        was, who = was if isinstance(was, dict) else {}, f"the agent {quoted(now['label'])}"
        # A spec says who plays, whatever its label.
        for name in ("spec", "version", "sha256", *["label"] * (now["spec"] is None)):
            if was.get(name) != now[name]:
                yield f"in place of {who} one with the {name} {quoted(was.get(name))}, not {quoted(now[name])}"
        # Other software has other private attributes and other bytecode. Playing again has to tell then.
        if not is_upgraded and was.get("code") != now["code"]:
            yield f"other code for {who}, or other global values that its code reads"
        settings = entry({"settings": {}} | was, "settings", dict)
        for name in sorted(settings.keys() | now["settings"].keys()):
            old, new = str(settings.get(name, HASH_MARK)), now["settings"].get(name, HASH_MARK)
            if old != new and not (old.startswith(HASH_MARK) or new.startswith(HASH_MARK)):
                yield f"{who} with {name.lstrip('_')}={old}, not {new}"
            elif old != new and not is_upgraded:
                yield f"{who} with another {name.lstrip('_')}"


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
        plan = Plan(
            game,
            labels,
            pairings(len(labels), rivals),
            seed,
            observations,
            *kind,
            keeps_moves=True,
            seating=one_of("seating", stored["seating"], SEATINGS),
        )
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

    def begin(self, config: TournamentConfig, play: Callable[[Iterator[range]], Generator[Any, None, None]]) -> None:
        """Write the manifest, or refuse a folder that holds another tournament. The caller has claimed the folder.

        If other software began it, `play` plays its first shards again, and they must come out as they are stored.
        """
        wanted = _manifest(config)
        if (self.folder / MANIFEST).exists():
            stored = _read_manifest(self.folder)
            is_upgraded = any(entry(stored, "software", dict).get(x) != wanted["software"][x] for x in _PLAYED_BY)
            if difference := next(_differences(stored, wanted, is_upgraded), None):
                raise InvalidInput(
                    f"the tournament in {self.folder} has {difference}: "
                    "repeat its command to go on with it, or choose another folder"
                )
            if is_upgraded and not self._plays_as_stored(play):
                raise InvalidInput(
                    f"the tournament in {self.folder} was begun with tricklab {stored['software'].get('tricklab')}, "
                    "and its agents now play its first deals otherwise: choose another folder"
                )
            wanted["observations"] = max(wanted["observations"], entry(stored, "observations", int))
        elif strays := sorted(file.name for file in self.folder.iterdir() if not file.name.startswith(".")):
            raise InvalidInput(f"{self.folder} holds {quoted(strays[0])} and no tournament: choose another folder")
        write_atomically(self.folder / MANIFEST, [json.dumps(wanted, indent=2).encode(), b"\n"])
        (self.folder / GAMES_FOLDER).mkdir(exist_ok=True)
        for draft in (self.folder / GAMES_FOLDER).glob(".*.tmp"):  # of a run that was killed
            draft.unlink()

    def _plays_as_stored(self, play: Callable[[Iterator[range]], Generator[Any, None, None]]) -> bool:
        stored = list(self.beginning(-(-_DEALS_PLAYED_AGAIN // self._plan.deals_each)))
        with closing(play(iter([played.shard for played in stored]))) as again:
            return all(
                was.texts["moves"].equals(self._moves(now)) for was, (now, _) in zip(stored, again, strict=False)
            )

    def _moves(self, played: Played) -> Any:
        return as_arrow(self._plan, played)["moves"].combine_chunks()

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
