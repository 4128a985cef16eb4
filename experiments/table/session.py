"""A match between people and bots, with no input or output of its own. The terminal is one face of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tricklab.agents import Agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Deal, DiceBatch, IllegalMove, Match, ScoreSheet, View, ViewBatch
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.drawing.scene import Scene
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import narrator_of, spec_of
from tricklab.simulator.model.match import names_by_seat
from tricklab.simulator.model.moves import HIDDEN_WORD, Moves, describe_legal_moves, split_moves
from tricklab.simulator.model.scenes import public_moves, public_scene, scene_of, tricks_of
from tricklab.simulator.support.errors import quoted, whole_number


class Moved(NamedTuple):
    """A player has moved."""

    player: int
    move: str | None  # None for a card that was laid down unseen


class TrickTaken(NamedTuple):
    """A trick is complete."""

    player: int
    cards: list[str]  # from the lead on


class DealEnded(NamedTuple):
    """A deal is over, so all its cards may be shown."""

    deal: Deal
    spare: tuple[str, list[str]]  # the name of the cards that nobody held, and those cards if the game shows them
    explanation: list[str]  # of the scores


class DealBegan(NamedTuple):
    """The next deal has been dealt."""

    number: int  # from 1


Event = Moved | TrickTaken | DealEnded | DealBegan
"""Something that has happened. Everyone at the table may be told of it, and so may a spectator."""


class Snapshot(NamedTuple):
    """The table as one person may see it now."""

    scene: Scene
    view: View | None  # None for a spectator, and for a player who sits this deal out
    names: list[str]  # by seat
    player_to_move: int | None  # None once the match is over
    legal_moves: list[str]  # empty unless it is this person's turn
    sheet: ScoreSheet


class TableSession:
    """Judges the moves of a match, and lets its bots move. Players are numbered as in `Match`.

    Args:
        match: A new match, or one to go on with. The session plays it in place, so it is what a caller saves.
        bots: An agent for each player who is not a person, ready to play the match's game.
    """

    def __init__(self, match: Match, bots: Mapping[int, Agent]) -> None:
        self.match = match
        self._bots = {self._checked(player): AgentRunner(match.names[player], bot) for player, bot in bots.items()}

    @property
    def people(self) -> list[int]:
        """The players who are not bots."""
        return [player for player in range(self.match.game.players) if player not in self._bots]

    @property
    def waits_for(self) -> int | None:
        """The person who is to move. None if it is a bot's turn, or the match is over."""
        return None if (player := self.match.player_to_move) in self._bots else player

    def play(self, player: int, moves: Moves) -> list[Event]:
        """Make a person's move, or lay several cards down together, and return what happened.

        Raises:
            IllegalMove: It is not this person's turn, or the rules forbid one of the moves. None is made then.
        """
        if self._checked(player) != self.waits_for:
            why = "the match is over" if self.match.is_over else "it is not their turn"
            why = "a bot has that seat" if player in self._bots else why
            raise IllegalMove(f"{self.match.names[player]} cannot move: {why}")
        return [event for move in _checked_moves(self.match.deal, moves) for event in self._make(move)]

    def advance(self) -> list[Event]:
        """Make one move for the bot whose turn it is, and return what happened: nothing, if it is no bot's turn."""
        deal = self.match.deal
        if (seat := deal.seat_to_move) is None or deal.players[seat] not in self._bots:
            return []
        return self._make(self._ask_bot(deal, seat))

    def snapshot(self, player: int | None = None) -> Snapshot:
        """Return what a player may see, or for None a spectator, who sees only what all seats do."""
        match, deal = self.match, self.match.deal
        has_cards = player is not None and self._checked(player) in deal.players[: match.game.seats]
        view = match.view(player) if player is not None and has_cards else None
        scene = public_scene(deal) if view is None else scene_of(view)
        legal = [] if view is None else view.legal_moves
        return Snapshot(scene, view, names_by_seat(match, deal), match.player_to_move, legal, match.sheet)

    def _checked(self, player: int) -> int:
        return whole_number("player", player, 0, self.match.game.players - 1)

    def _ask_bot(self, deal: Deal, seat: int) -> str:
        """Return the bot's move. Its seed comes from the position, so a resumed match repeats."""
        bot, views = self._bots[deal.players[seat]], ViewBatch.of([deal.view(seat)])
        key = root_key(self.match.seed, f"dice {deal.deal_number} {len(deal.moves)}")
        waiting = Waiting(np.zeros(1, np.int64), views, DiceBatch(np.array([key])))
        codes = bot.answer(waiting, playings=np.array([deal.deal_number]))
        bot.check(views, codes)
        return deal.game.move_words[codes[0]]

    def _make(self, move: str) -> list[Event]:
        match, deal = self.match, self.match.deal
        player, tricks = deal.players[deal.seat_to_move or 0], sum(deal.tricks)
        deal.play(move)
        public = public_moves(deal)[-1]
        events: list[Event] = [Moved(player, None if public == HIDDEN_WORD else public)]
        if sum(deal.tricks) > tricks:
            cards, winner = tricks_of(deal)[-1]
            events.append(TrickTaken(deal.players[winner or 0], list(cards.values())))
        if deal.is_over:
            narrator, pile = narrator_of(match.game), spec_of(match.game).spare_pile
            called, aside = narrator.aside(deal)
            explanation = narrator.explanation(deal, names_by_seat(match, deal))
            events.append(DealEnded(deal, (pile, aside if called == pile else []), explanation))
            events += [] if match.is_over else [DealBegan(deal.deal_number + 1)]
        return events


def _checked_moves(deal: Deal, moves: Moves) -> Sequence[str]:
    """Try moves on a copy of the deal, and return them as we spell them. Only hidden ones may come together."""
    trial, words = deal.copy(), split_moves(deal.game, moves)
    if not words or (len(words) > 1 and deal.phase not in spec_of(deal.game).secret_phases):
        raise IllegalMove(f"{quoted(moves)} is not one move; {describe_legal_moves(deal)}")
    for word in words:
        if trial.phase != deal.phase or trial.seat_to_move != deal.seat_to_move:
            raise IllegalMove(f"{quoted(moves)} is more than you have to lay down")
        trial.play(word)
    return trial.moves[-len(words) :]
