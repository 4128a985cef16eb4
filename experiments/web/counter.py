"""A score counter for real cards: a keeper's ledger that its host feeds, and that anyone with the link can follow."""

import asyncio
from bisect import bisect_left
from dataclasses import asdict
from typing import Any

from tricklab.simulator import InvalidInput
from tricklab.simulator.model.ledger import Ledger
from tricklab.simulator.records.keeper import ledger_as_csv, new_ledger
from tricklab.simulator.support.errors import one_of

from .commands import Enter
from .face import Json
from .games import FACES
from .limits import MAX_DEALS, Refusal
from .room import Room, RoomState
from .sheets import SheetPicture
from .store import Statement, entry_changes

_LONGEST_ENTRY = 500  # characters


class CounterState(RoomState):
    """What is stored of a counter, besides its entries."""

    names: list[str]  # of those who began


class Counter(Room):
    """A counter. Any entry can be changed, and all after it are scored again."""

    kind, state_type, queries = "counter", CounterState, ("preview",)
    state: CounterState
    _ledger: Ledger

    async def open(self) -> None:
        state, entries = self.state, await self.services.store.entries(self.name)
        self._ledger = new_ledger(one_of("game", state.game, list(FACES)), state.names, state.rules)
        self._sheet, self._facts = SheetPicture(self._ledger.tally.game), FACES[state.game].counter_facts(state.rules)
        await asyncio.to_thread(self._rewrite, 0, entries)
        self._stored = len(entries)  # how many of them are on the disk as they are

    async def obey(self, key: str, command: Any) -> Json | None:
        if key != self.state.host:
            raise Refusal("not_host", "this link only follows the score")
        if not isinstance(command, Enter) or any(len(str(entry)) > _LONGEST_ENTRY for entry in command.entries):
            raise Refusal("invalid", f"a counter takes only entries, of up to {_LONGEST_ENTRY} characters")
        self.check_step(command.step)
        at = min(command.at, len(self._ledger.entries))
        if command.type == "preview":
            return self._preview(at, command.entries)
        entries = command.entries + self._ledger.entries[at + command.count :]
        await self.services.bots.sums.offer(lambda: self._rewrite(at, entries))
        self._stored, self.state.step = min(self._stored, at), self.state.step + 1
        self.state.is_used = bool(self._ledger.entries)
        return None

    def changes(self) -> list[Statement]:
        first, self._stored = self._stored, len(self._ledger.entries)
        return super().changes() + entry_changes(self.name, self._ledger.entries, first)

    def state_for(self, key: str) -> Json:
        state, tally = self.state, self._ledger.tally
        room = {"kind": self.kind, "game": state.game, "rules": state.rules, "leads": key == state.host}
        room |= {"seats": [{"name": name} for name in tally.names], "facts": self._facts}
        room |= {"counts_losses": tally.counts_losses, "may_remove": self.may_remove(key)}
        return {"room": room, "counter": self._progress | {"step": state.step}, "sheet": self._sheet.shown}

    def to_csv(self) -> str:
        """Return the entries as a file that `tricklab sheet` reads."""
        return ledger_as_csv(self.state.game, self.state.rules, self._ledger)

    def _rewrite(self, at: int, entries: list[Any]) -> None:
        ledger, tally = self._ledger, self._ledger.tally
        kept = ledger.marks[at].rows if at < len(ledger.marks) else len(tally.rows)
        with ledger.trying(at, entries, keep=True):
            if len(tally.rows) > MAX_DEALS:
                raise InvalidInput(f"a sheet here has at most {MAX_DEALS} deals")
        upcoming = self._next()
        self._sheet.update(tally.rows, kept, tally.names, upcoming is None)
        for number, row in enumerate(self._sheet.shown["rows"][kept:], kept):
            row["entries"] = [self._first_entry_of(number), self._first_entry_of(number + 1)]
        self._progress = {"entries": ledger.entries[:], "next": upcoming}

    def _preview(self, at: int, entries: list[Any]) -> Json:
        tally = self._ledger.tally
        with self._ledger.trying(at, entries):
            return {"next": self._next(), "row": self._sheet.row(tally.rows[-1], tally.names) if tally.rows else None}

    def _first_entry_of(self, row: int) -> int:
        return bisect_left(self._ledger.marks, row, key=lambda mark: mark.rows)

    def _next(self) -> Json | None:
        """Return what is to be entered next, with players for names. Its round's entries begin at `first`."""
        if (due := self._ledger.tally.next_entry()) is None:
            return None
        number: Any = {name: player for player, name in enumerate(self._ledger.tally.names)}.get
        people = {"dealer": number(due.dealer), "player": number(due.player), "bets": list(due.bets.values())}
        people |= {x: list(map(number, getattr(due, x))) for x in ("playing", "sitting_out")}
        people |= {"penalties": {number(name): points for name, points in due.penalties.items()}}
        return asdict(due) | people | {"first": self._first_entry_of(due.number - 1)}
