"""A score counter for real cards: a keeper's ledger that its host feeds, and that anyone with the link can follow."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from tricklab.simulator.model.ledger import Ledger
from tricklab.simulator.model.sheet import NextEntry
from tricklab.simulator.records.keeper import ledger_as_csv, new_ledger
from tricklab.simulator.support.errors import one_of
from tricklab.simulator.support.names import checked_names

from .commands import Change, Configure, Enter, Plain, Preview, Rename
from .face import Json
from .games import FACES
from .limits import MAX_DEALS, Refusal
from .room import Room, RoomState
from .sheets import SheetPicture
from .store import Statement, entry_changes

_LONGEST_ENTRY = 500  # characters


def _short(entry: Any) -> Any:
    if len(str(entry)) > _LONGEST_ENTRY:
        raise Refusal("invalid", f"a counter takes entries of up to {_LONGEST_ENTRY} characters")
    return entry


class CounterState(RoomState):
    """What is stored of a counter, besides its entries."""

    names: list[str]  # of those who began
    is_ended: bool = False  # before its last deal


class Counter(Room):
    """A counter. Any entry can be changed, and all after it are scored again."""

    kind, state_type, queries = "counter", CounterState, ("preview",)
    state: CounterState
    _ledger: Ledger
    _seating: Any  # for which the plan was made

    async def open(self) -> None:
        self._face, entries = (
            FACES[one_of("game", self.state.game, list(FACES))],
            await self.services.store.entries(self.name),
        )
        await asyncio.to_thread(self._begin_anew, self.state.names, self.state.rules, entries)
        self._stored = len(entries)  # how many of them are on the disk as they are

    async def obey(self, key: str, command: Any) -> Json | None:
        state, work = self.state, self.services.bots.sums.offer
        if key != state.host:
            raise Refusal("not_host", "this link only follows the score")
        match command:
            case Enter(step=step, changes=changes):
                self.check_step(step)
                await work(lambda: self._rewrite(changes))
                state.step, state.is_used = state.step + 1, bool(self._ledger.entries)
            case Preview(step=step, at=at, entry=entry):
                self.check_step(step)
                return self._preview(min(at, len(self._ledger.entries)), _short(entry))
            case Rename(player=player, name=name) if player < len(self._ledger.tally.names):
                await work(lambda: self._rename(player, name))
                state.step += 1
            case Configure(game=state.game, rules=rules):
                await work(lambda: self._begin_anew(state.names, rules, self._ledger.entries))
            case Plain(type="end" | "go_on"):
                state.is_ended = command.type == "end"
                self._show(len(self._ledger.tally.rows))
            case _:
                raise Refusal("invalid", "a counter has no such command")
        return None

    def changes(self) -> list[Statement]:
        first, self._stored = self._stored, len(self._ledger.entries)
        return super().changes() + entry_changes(self.name, self._ledger.entries, first)

    def state_for(self, key: str) -> Json:
        state, tally = self.state, self._ledger.tally
        rules = state.rules | {"players": len(state.names)}
        room = {"kind": self.kind, "game": state.game, "rules": rules, "leads": key == state.host}
        room |= {"seats": [{"name": name} for name in tally.names], **self._about}
        room |= {"counts_losses": tally.counts_losses, "may_remove": self.may_remove(key)}
        progress = self._progress | {"step": state.step, "is_ended": state.is_ended}
        return {"room": room, "counter": progress, "plan": self._plan, "sheet": self._sheet.shown}

    def to_csv(self) -> str:
        """Return the entries as a file that `tricklab sheet` reads."""
        return ledger_as_csv(self.state.game, self.state.rules, self._ledger)

    def _begin_anew(self, names: Sequence[str], rules: Json, entries: Sequence[Any]) -> None:
        """Score all entries with these names and rules, or raise InvalidInput and change nothing."""
        ledger = new_ledger(self.state.game, names, rules)
        ledger.rewrite(0, entries)
        game, self.state.names, self.state.rules = ledger.tally.game, list(names), rules
        self._about = {"facts": self._face.counter_facts(game), "guide": self._face.guide(game)}
        self._ledger, self._sheet, self._seating, self._stored = ledger, SheetPicture(game), None, 0
        self._show(0)

    def _rename(self, player: int, name: str) -> None:
        tally = self._ledger.tally
        names = checked_names([name if own == player else old for own, old in enumerate(tally.names)])
        entries = [tally.renamed(entry, names) for entry in self._ledger.entries]
        self._begin_anew(names[: len(self.state.names)], self.state.rules, entries)

    def _rewrite(self, changes: Sequence[Change]) -> None:
        ledger, tally, parts = self._ledger, self._ledger.tally, list[Iterable[Any]]()
        at, length = changes[0].at, len(ledger.entries)
        for change, end in zip(changes, [*(own.at for own in changes[1:]), length], strict=True):
            if change.at + change.count > end:
                raise Refusal("invalid", "the changes overlap, or go beyond the last entry")
            parts += [map(_short, change.entries), ledger.after(change.at + change.count, end)]
        kept = ledger.marks[at].rows if at < length else len(tally.rows)
        with ledger.trying(at, chain(*parts), keep=True):
            if len(tally.rows) > MAX_DEALS:
                raise Refusal("ended", f"a sheet here has at most {MAX_DEALS} deals", n=MAX_DEALS)
        if (at, len(ledger.entries)) != (length, length + 1):  # a player may have left and come back in between
            self._seating = None
        self._stored = min(self._stored, at)
        self._show(kept)

    def _show(self, kept: int) -> None:
        """Bring what is sent up to date. The first `kept` rows are as they were."""
        tally = self._ledger.tally
        due = None if self.state.is_ended else tally.next_entry()
        self._sheet.update(tally.rows, kept, tally.names, due is None)
        upcoming = due and {"special": due.special, "weight": due.weight} | self._face.due_facts(tally)
        self._progress = {"entries": self._ledger.entries[:], "next": upcoming}
        if self._seating != tally.seating:
            self._seating = tally.seating
            self._plan = {"length": tally.game.match_length, "rounds": list(map(self._planned, tally.plan()))}

    def _planned(self, start: NextEntry) -> Json:
        """Return how a deal begins, with players for names."""
        tally = self._ledger.tally
        people = {x: list(map(tally.names.index, getattr(start, x))) for x in ("playing", "sitting_out")}
        found = {"dealer": tally.names.index(start.dealer), "cards": start.cards, "special": start.special}
        return people | found | self._face.planned(tally.game, start)

    def _preview(self, at: int, entry: Any) -> Json:
        tally = self._ledger.tally
        with self._ledger.trying(at, [entry]):
            return {"row": self._sheet.row(tally.rows[-1], tally.names) if tally.rows else None}
