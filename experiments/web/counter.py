"""A score counter for real cards: a `ScoreKeeper` that its host feeds, and that anyone with the link can follow."""

import asyncio
from dataclasses import asdict
from typing import Any

from pydantic import Field

from tricklab.simulator import InvalidInput, ScoreKeeper
from tricklab.simulator.support.errors import one_of

from . import pictures
from .commands import Enter
from .face import Json
from .games import FACES
from .limits import MAX_DEALS, Refusal
from .room import Room, RoomState

_LONGEST_ENTRY = 500  # characters


class CounterState(RoomState):
    """What is stored of a counter."""

    names: list[str]
    entries: list[Any] = Field(default_factory=list)

    def keeper(self, entries: list[Any]) -> ScoreKeeper:
        """Return a keeper that has taken some entries, or raise InvalidInput."""
        keeper = ScoreKeeper(one_of("game", self.game, list(FACES)), self.names, **self.rules)
        keeper.replace(entries)
        return keeper


class Counter(Room):
    """A counter. Any entry can be changed, and all after it are scored again."""

    kind, state_type, queries = "counter", CounterState, ("preview",)
    state: CounterState
    keeper: ScoreKeeper

    @property
    def is_used(self) -> bool:
        return bool(self.state.entries)

    async def open(self) -> None:
        self.keeper, self._sheet = await asyncio.to_thread(self._scored, self.state.entries)
        self._facts = FACES[self.state.game].counter_facts(self.state.rules)

    async def obey(self, key: str, command: Any) -> Json | None:
        if key != self.state.host:
            raise Refusal("not_host", "this link only follows the score")
        if not isinstance(command, Enter) or any(len(str(entry)) > _LONGEST_ENTRY for entry in command.entries):
            raise Refusal("invalid", f"a counter takes only entries, of up to {_LONGEST_ENTRY} characters")
        self.check_step(command.step)
        entries = self.state.entries[: command.at] + command.entries
        if command.type == "enter":
            entries += self.state.entries[command.at + command.count :]
        keeper, sheet = await self.services.bots.sums.offer(lambda: self._scored(entries))
        if command.type == "preview":
            return {"next": self._next(keeper), "row": sheet["rows"][-1] if sheet["rows"] else None}
        self.keeper, self._sheet, self.state.entries, self.state.step = keeper, sheet, entries, self.state.step + 1
        return None

    def state_for(self, key: str) -> Json:
        state = self.state
        room = {"kind": self.kind, "game": state.game, "rules": state.rules, "leads": key == state.host}
        room |= {"seats": [{"name": name} for name in state.names], "facts": self._facts}
        progress = {"step": state.step, "entries": state.entries, "next": self._next(self.keeper)}
        return {"room": room, "counter": progress, "sheet": self._sheet}

    def _scored(self, entries: list[Any]) -> tuple[ScoreKeeper, Json]:
        keeper = self.state.keeper(entries)
        if len(sheet := keeper.sheet) > MAX_DEALS:
            raise InvalidInput(f"a sheet here has at most {MAX_DEALS} deals")
        scored = pictures.sheet_of(sheet, self.state.game, self.state.rules)
        return keeper, scored | {"counts_losses": sheet.counts_losses}

    def _next(self, keeper: ScoreKeeper) -> Json | None:
        """Return what is to be entered next, with players for names."""
        if (due := keeper.next_entry) is None:
            return None
        number: Any = {name: player for player, name in enumerate(keeper.names)}.get
        people = {"dealer": number(due.dealer), "player": number(due.player), "bets": list(due.bets.values())}
        return asdict(due) | people | {x: list(map(number, getattr(due, x))) for x in ("playing", "sitting_out")}
