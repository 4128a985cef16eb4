"""A table in the browser: a lobby, and then a `TableSession` whose bots move by themselves."""

import asyncio
import logging
import secrets
import time
from functools import partial
from typing import Any, TypeGuard

from tricklab.agents import Agent, AgentError
from tricklab.simulator import Game, InvalidInput, Match
from tricklab.simulator.model.internals import deals_of

from ..table.session import Event, TableSession
from . import pictures
from .commands import AtStep, Configure, Fill, HandOver, Join, Move, Next, Plain
from .face import Json
from .games import FACES, guide_to
from .limits import Refusal
from .lobby import Seat, TableState
from .room import Room, Services
from .sheets import SheetPicture
from .store import Statement, match_changes

_TRICK_PAUSE = 1.8  # times the pace, so that a full trick can be seen
_log = logging.getLogger(__package__)


def match_key(room: str, number: int) -> str:
    """Return the name under which a table's match with this number, from 1, is stored."""
    return f"{room}/{number}"


class Table(Room):
    """A lobby or a match. After each deal its people see the result, until they go on."""

    kind, state_type, queries = "table", TableState, ("hint", "cost")
    state: TableState

    def __init__(self, name: str, state: TableState, services: Services) -> None:
        super().__init__(name, state, services)
        self._session: TableSession | None = None
        self._agents: dict[int, Agent] = {}  # by player. A bot that is missing here has failed, and has a stand-in
        self._stored_deals = 0  # that are finished, and so never change
        self._sheet = SheetPicture(state.rule_set)
        self._driver: asyncio.Task[None] | None = None
        self._moved_at = time.monotonic()
        self._undo_check: tuple[Any, bool] = None, False  # the last occasion, and whether a move could be undone then

    def may_remove(self, key: str) -> bool:
        is_playing = self._session is not None and not self._session.match.is_over
        is_alone = self._is_solo and self.state.player_of(key) is not None
        return key == (self.state.owner or self.state.host) and (is_alone or not is_playing)

    @property
    def finished_matches(self) -> int:
        """How many of its matches are over."""
        return self.state.matches - (self._session is not None and not self._session.match.is_over)

    async def open(self) -> None:
        if not self.state.is_in_lobby:
            match = await self.services.store.match(match_key(self.name, self.state.matches))
            self._begin(match, await self._load_bots(match.game, may_fail=True))

    async def start(self) -> None:
        """Begin a match, if every seat is taken."""
        names = [name for name in self.state.names if name]
        if len(names) < len(self.state.seats):
            raise Refusal("free_seats", "fill all seats first")
        match = self.state.rule_set.match(secrets.randbits(64), names)
        self._begin(match, await self._load_bots(match.game, may_fail=False))
        self.state.matches, self.state.is_in_lobby, self.state.step = self.state.matches + 1, False, self.state.step + 1
        for seat in filter(None, self.state.seats):
            seat.seen, seat.is_away = 0, False

    def _begin(self, match: Match, agents: dict[int, Agent]) -> None:
        self._session = TableSession(match, agents, threaded=True)
        self._agents, self._stored_deals = agents, len(match.deals)
        self._sheet, self._moved_at = SheetPicture(match.game), time.monotonic()
        self._sheet.follow(match)

    async def _load_bots(self, game: Game, may_fail: bool) -> dict[int, Agent]:
        bots, agents = self.services.bots, {}
        for player, seat in enumerate(self.state.seats):
            try:
                if seat and seat.bot:
                    agents[player] = await bots.workers(seat.bot).run(partial(bots.load, seat.bot, game))
            except Refusal:  # the server may have been started again without it
                if not may_fail:
                    raise
        return agents

    def changes(self) -> list[Statement]:
        if self._session is None:
            return super().changes()
        match, first = self._session.match, self._stored_deals
        if len(match.deals) > first:
            self._stored_deals = len(match.deals)
            self._sheet.follow(match)
        return super().changes() + match_changes(self.name, match_key(self.name, self.state.matches), match, first)

    async def obey(self, key: str, command: Any) -> Json | None:
        if self._session is None:
            await self._obey_in_lobby(key, command)
            return None
        if (player := self.state.player_of(key)) is None:
            raise Refusal("not_seated", "you have no seat at this table")
        session, seat = self._session, self._seat(player)
        match command:
            case _ if self.state.held:
                self._settle_held(session, player, command)
            case Move(step=step, moves=moves):
                self.check_step(step)
                if player != session.waits_for or not self._holds_back(session, " ".join(moves)):
                    self._happened(session.play(player, moves), is_step=True)
                seat.seen = max(seat.seen, self._stored_deals)
            case Next(number=number) if not seat.is_away:
                seat.seen, self._moved_at = max(seat.seen, min(number, self._stored_deals)), time.monotonic()
            case Plain(type="hint"):
                return await self._hint(session, player)
            case Plain(type="cost"):
                return pictures.cost_of_giving_up(session.snapshot(player))
            case AtStep(type="undo", step=step):
                self.check_step(step)
                self._happened(session.undo(player), is_step=True)
            case Plain(type="give_up"):
                self._happened(session.give_up(player), is_step=True)
            case Plain(type="play_out"):
                self._happened(session.play_out(player))
            case Plain(type="take_back") | Next():  # whoever asks for the next deal is no longer away
                self._happened([] if session.match.is_over else session.take_back(player))
                seat.seen, seat.is_away = self._stored_deals if seat.is_away else seat.seen, False
            case HandOver(player=absent):
                self._check_leads(key)
                if absent >= len(self.state.seats) or self._seat(absent).bot:
                    raise Refusal("invalid", "no person has that seat")
                self._seat(absent).is_away = True
            case Plain(type="rematch") if session.match.is_over:
                self._check_leads(key)
                if self._is_solo:
                    await self.start()
                else:
                    self._session, self.state.is_in_lobby, self.state.host = None, True, key
            case AtStep():
                raise Refusal("stale", "the position has changed since")
            case _:
                raise Refusal("started", "the match has begun")
        self.state.is_used = True
        return None

    async def _obey_in_lobby(self, key: str, command: Any) -> None:
        state, bots = self.state, self.services.bots
        match command:
            case Join(name=name):
                state.join(key, name, bots)
            case Plain(type="leave"):
                state.leave(key)
            case Plain(type="take_over") if state.player_of(key) is not None and not self._is_host_there:
                state.owner, state.host = state.owner or state.host, key
            case Configure() | Fill() | Plain(type="start" | "take_over") if key != state.host:
                raise Refusal("not_host", "only the host can do that")
            case Configure(game=game, rules=rules):
                state.configure(game, rules, bots)
            case Fill(player=player, bot=bot, name=name):
                state.fill(player, bot, bots, name)
            case Plain(type="start"):
                await self.start()
            case _:
                raise Refusal("invalid", "that can't be done in the lobby")

    async def _hint(self, session: TableSession, player: int) -> Json:
        if not self._is_solo:
            raise Refusal("invalid", "hints are given only against bots alone")
        advice = await self.services.bots.hints.offer(partial(session.hint, player))
        await self.commit()
        return pictures.hint_of(advice)

    def _holds_back(self, session: TableSession, move: str) -> bool:
        """Keep a card unplayed if it loses a lone person's deal, while they can still take their own move back.

        The end of a deal shows all its cards, so it must not be undone afterwards.
        """
        person = self.state.player_of(self.state.host) if self._is_solo else None
        if person is None or not session.loses_at_once(person, move) or session.has_handed_over(person):
            return False
        if self._has_choice(session, person) or session.may_undo(person):
            self.state.held, self.state.step = move, self.state.step + 1
        return self.state.held is not None

    def _settle_held(self, session: TableSession, player: int, command: Any) -> None:
        self.check_step(command.step if isinstance(command, AtStep) else -1)
        card = self.state.held or ""
        if command.type == "accept":
            events = session.play(player, card) if session.waits_for == player else session.advance(card)
        else:
            events = session.withdraw(player) if self._has_choice(session, player) else session.undo(player)
        self.state.held = None
        self._happened(events, is_step=True)

    @staticmethod
    def _has_choice(session: TableSession, player: int) -> bool:
        return session.waits_for == player and len(session.match.legal_moves()) > 1

    def _seat(self, player: int) -> Seat:
        seat = self.state.seats[player]
        assert seat is not None
        return seat

    @property
    def _is_solo(self) -> bool:
        return sum(bool(seat and seat.key) for seat in self.state.seats) == 1

    @property
    def _is_host_there(self) -> bool:
        return any(visitor.key == self.state.host for visitor in self.visitors)

    def _leads(self, key: str) -> bool:
        """Tell whether a visitor acts as the host. In a match anyone seated does, while the host is not there."""
        is_deputy = self._session is not None and not self._is_host_there
        return key == self.state.host or (is_deputy and self.state.player_of(key) is not None)

    def _check_leads(self, key: str) -> None:
        if not self._leads(key):
            raise Refusal("not_host", "only the host can do that")

    def _happened(self, events: list[Event], is_step: bool = False) -> None:
        self.news += pictures.news_of(events)
        if is_step:
            self.state.step, self._moved_at = self.state.step + 1, time.monotonic()

    # The bots' side.

    @property
    def _has_gone_on(self) -> bool:
        """Whether the last result has been left, by anyone who is not away."""
        seen = [seat.seen for seat in self.state.seats if seat and seat.key and not seat.is_away]
        return max(seen, default=self._stored_deals) >= self._stored_deals

    def _has_stand_in(self, player: int) -> bool:
        return self._seat(player).is_away or (self._seat(player).bot is not None and player not in self._agents)

    def _bots_delay(self) -> float | None:
        """Return the seconds until a bot is to move, or None. Bots rest while nobody watches."""
        session = self._session
        if session is None or session.match.is_over or self.is_closed or not self.visitors or not self._has_gone_on:
            return None
        if self.state.held or (session.waits_for is not None and not self._has_stand_in(session.waits_for)):
            return None
        deal = session.match.deal
        pause = self.services.pace * (_TRICK_PAUSE if any(deal.tricks) and not deal.trick else 1)
        return self._moved_at + pause - time.monotonic()

    def publish(self) -> None:
        super().publish()
        if (self._driver is None or self._driver.done()) and self._bots_delay() is not None:
            self._driver = asyncio.create_task(self._drive())

    async def _drive(self) -> None:
        try:
            while (delay := self._bots_delay()) is not None:
                await (asyncio.sleep(delay) if delay > 0 else self._move_bot())
        except Refusal:  # the store has told the operator, and `commit` the visitors
            pass
        except InvalidInput as error:
            _log.error("a table has stopped: %s", error)
            self.close(Refusal("bot", "a bot has failed", 502))  # its own words may name the operator's files

    async def _move_bot(self) -> None:
        """Let the bot think without the lock, so that its table still answers. A move that is too late is dropped."""
        async with self.lock:
            if (session := self._session) is None or self._bots_delay() is None:
                return
            player, step = session.match.player_to_move or 0, self.state.step
            if session.waits_for is not None:
                self._happened(session.play_out(player))
            think = session.thinker()
        assert think is not None
        try:
            move = await self.services.bots.workers(self._seat(player).bot if player in self._agents else None).run(
                think
            )
        except AgentError as error:
            if player not in self._agents:
                raise
            _log.warning("%s; a stand-in plays for it", error)
            move = None
        async with self.lock:
            if step != self.state.step or self._bots_delay() is None:
                return
            if move is None:
                del self._agents[player]
                self._session = TableSession(session.match, self._agents, threaded=True)
            else:
                if not self._holds_back(session, move):
                    self._happened(session.advance(move), is_step=True)
                await self.commit()

    # The browsers' side.

    def state_for(self, key: str) -> Json:
        player, session = self.state.player_of(key), self._session
        if session is None:
            return {"room": self._room_for(key, self.state.rule_set), "deal": None, "result": None, "sheet": None}
        match, result = session.match, None
        is_reading = self._seat(player).seen < self._stored_deals if self._is_present(player) else not self._has_gone_on
        if is_reading or match.is_over:
            finished = deals_of(match)[self._stored_deals - 1]
            deal, result = pictures.open_deal(finished), FACES[self.state.game].outcome(finished)
            result["is_awaited"] = player is not None and self._has_gone_on and session.waits_for == player
        else:
            deal = pictures.deal_in_progress(session.snapshot(player), match.deal)
            deal = pictures.with_losing_card(deal, self.state.held) if self.state.held else deal
            played_for = [x for x in session.people if self._has_stand_in(x) or session.has_handed_over(x)]
            deal["may_undo"] = self._is_solo and player is not None and self._may_undo(session, player, deal)
            deal |= {"played_for": played_for} | ({"legal": []} if player in played_for else {})
        room = self._room_for(key, match.game)
        return {"room": room, "deal": deal | {"step": self.state.step}, "result": result, "sheet": self._sheet.shown}

    def _may_undo(self, session: TableSession, player: int, deal: Json) -> bool:
        """To be sure takes a replay, which is too slow for every move of every bot."""
        if deal["last_trick"] or self.state.held:  # the player has then nearly always chosen a card
            return True
        own = [made for made in (*deal["calls"], *deal["trick"]) if made[0] == player]
        if own and self._undo_check[0] != (
            occasion := (self.state.matches, deal["number"], deal["phase"] == "play", own)
        ):
            self._undo_check = occasion, session.may_undo(player)
        return bool(own) and self._undo_check[1]

    def _is_present(self, player: int | None) -> TypeGuard[int]:
        return player is not None and not self._seat(player).is_away

    def _room_for(self, key: str, game: Game) -> Json:
        state, online = self.state, {visitor.key for visitor in self.visitors}
        seats = [
            seat
            and {"name": name, "bot": seat.bot, "is_host": seat.key == state.host, "is_away": seat.is_away}
            | {"is_online": seat.bot is not None or seat.key in online}
            for seat, name in zip(state.seats, state.names, strict=True)
        ]
        return {
            "kind": self.kind,
            "game": game.name,
            "rules": state.rules,
            "guide": guide_to(game),
            "length": game.match_length,
            "stage": "lobby" if self._session is None else "over" if self._session.match.is_over else "playing",
            "seats": seats,
            "you": state.player_of(key),
            "leads": self._leads(key),
            "may_remove": self.may_remove(key),
            "is_solo": self._is_solo,
            "match": state.matches,
            "records": self.finished_matches,
        }
