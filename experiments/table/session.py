"""A match between people and bots, with no input or output of its own. The terminal is one face of it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tricklab.agents import Agent, load_agent
from tricklab.agents.core.runner import AgentRunner
from tricklab.agents.neural.agent import against_people
from tricklab.simulator import Deal, IllegalMove, Match, ScoreSheet, View
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.drawing.scene import Scene
from tricklab.simulator.model.aids import GIVE_UP, HINT, MAX_AIDS, PLAY_OUT, TAKE_BACK, UNDO, Aid
from tricklab.simulator.model.internals import deals_of, narrator_of, spec_of
from tricklab.simulator.model.match import names_by_seat
from tricklab.simulator.model.moves import HIDDEN_WORD, Moves, describe_legal_moves, split_moves
from tricklab.simulator.model.scenes import public_moves, public_scene, scene_of, tricks_of
from tricklab.simulator.support.errors import quoted, whole_number

from ..analysis.advice import Advice, hint
from .bot import Bot

_STAND_IN = "net"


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
    piles: dict[str, list[str]]  # by their names, such as the skat as dealt and the discards
    explanation: list[str]  # of the scores


class DealBegan(NamedTuple):
    """The next deal has been dealt."""

    number: int  # from 1


class Aided(NamedTuple):
    """A player has taken moves back, handed their seat to a bot or taken it back, or given up."""

    player: int
    kind: str  # as in `Aid`


Event = Moved | TrickTaken | Aided | DealEnded | DealBegan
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
    """A match between people and bots, for a user interface to build on. It does no input or output.

    It checks the people's moves and lets the bots move. The methods that change the match return a list of events, such
    as a move or a finished trick, which everyone at the table may be shown. Players are numbered as in `Match`.

    Args:
        match: A new match, or an unfinished one. The session plays it in place, so save this object to keep the game.
        bots: A mapping from the number of each player who is not a person to an agent, as `load_agent` returns it. If
            anybody is a person, `hard` plays for first place, unless it has been given a `goal`.
        threaded: Set this if you call the functions from `thinker` on other threads. A bot is then told of a finished
            deal on that thread before its next move, and not as soon as the deal ends.
    """

    def __init__(self, match: Match, bots: Mapping[int, Agent], threaded: bool = False) -> None:
        self.match, self._is_threaded, has_people = match, threaded, len(bots) < match.game.players
        self._bots = {
            self._checked(player): Bot(match.names[player], against_people(bot) if has_people else bot, player)
            for player, bot in bots.items()
        }

    @property
    def people(self) -> list[int]:
        """The players who are not bots."""
        return [player for player in range(self.match.game.players) if player not in self._bots]

    @property
    def waits_for(self) -> int | None:
        """The person who is to move. None if it is a bot's turn, or the match is over."""
        player = self.match.player_to_move
        return None if player is None or player in self._bots or self.has_handed_over(player) else player

    def play(self, player: int, moves: Moves) -> list[Event]:
        """Make a person's move, or lay several cards down together, and return what happened.

        Raises:
            IllegalMove: It is not this person's turn, or the rules forbid one of the moves. None is made then.
        """
        self._check_turn(player, "move")
        return [event for move in _checked_moves(self.match.deal, moves) for event in self._make(move)]

    def advance(self, move: str | None = None) -> list[Event]:
        """Make one move for the bot whose turn it is, and return the events. If it is no bot's turn, there are none.

        Pass as `move` what the function from `thinker` has returned for this position. Without it, the bot is asked
        now.
        """
        if (think := self.thinker()) is None:
            return []
        return self._make(think() if move is None else move)

    def thinker(self) -> Callable[[], str] | None:
        """Return a function that finds the move of the bot whose turn it is, or None if it is no bot's turn.

        It reads nothing of the deal in progress, so another thread may call it while the session goes on serving.
        """
        deal = self.match.deal
        if (seat := deal.seat_to_move) is None or self.waits_for is not None:
            return None
        # The seed comes from the position, so a resumed match repeats.
        key = root_key(self.match.seed, f"dice {deal.deal_number} {len(deal.moves)}")
        bot, view, deals = self._bots.get(deal.players[seat]), deal.view(seat), deals_of(self.match)
        return lambda: bot.move(deals, view, key) if bot else self._stand_in.move_in(view, key, None)

    def hint(self, player: int) -> Advice:
        """Return advice for the person who is to move, and note in the record that they had it."""
        self._check_turn(player, "have a hint")
        self._check_aids_left()
        advice = hint(self.match.view(player))
        self._note(HINT, self._seat_of(player, "have a hint"))
        return advice

    def undo(self, player: int) -> list[Event]:
        """Take a deal back to the person's last choice in it. Cards that are laid down together are one choice.

        Raises:
            IllegalMove: Another person is at the table, or this one has made no choice in the deal in progress, or has
                since been shown cards, as by picking up the skat.
        """
        earlier = self._before_last_choice(player)
        earlier.aids, deals_of(self.match)[-1] = self.match.deal.aids, earlier
        # A bot with a memory must forget the cards that were taken back.
        self._bots = {player: bot.begin_anew() for player, bot in self._bots.items()}
        return self._note(UNDO, earlier.players.index(player))

    def loses_at_once(self, player: int, move: str) -> bool:
        """Tell whether the next move, whoever makes it, would end the deal early with a loss for a player."""
        deal = self.match.deal
        if deal.phase != "play" or move not in deal.legal_moves():
            return False
        (trial := deal.copy()).play(move)
        is_early = trial.is_over and any(trial.hands[: trial.game.seats])
        return is_early and dict(zip(trial.players, trial.scores, strict=False)).get(player, 0) < 0

    def withdraw(self, player: int) -> list[Event]:
        """Record an undo for the person to move, who has withdrawn a card that was shown but not yet played."""
        self._check_turn(player, "undo")
        self._check_aids_left()
        return self._note(UNDO, self._seat_of(player, "undo"))

    def may_undo(self, player: int) -> bool:
        """Tell whether `undo` would take a move of this player back."""
        try:
            return self._before_last_choice(player) is not None
        except IllegalMove:
            return False

    def _before_last_choice(self, player: int) -> Deal:
        seat, deal, seen_cards = self._seat_of(player, "undo"), self.match.deal, spec_of(self.match.game).seen_cards
        if len(self.people) > 1:
            raise IllegalMove("a move can be taken back only against bots alone")
        self._check_aids_left()
        own = (number for number, (mover, _) in reversed(list(enumerate(deal.history, 1))) if mover == seat)
        earlier = next((found for found in map(deal.before, own) if len(found.legal_moves()) > 1), None)
        if earlier is None:
            raise IllegalMove.coded("no_undo", "there is no move of yours to take back in this deal")
        while earlier.phase in spec_of(deal.game).secret_phases:
            if ((before := deal.before(len(earlier.moves))).phase, before.seat_to_move) != (earlier.phase, seat):
                break
            earlier = before
        if seen_cards(earlier.view(seat)) != seen_cards(deal.view(seat)):
            raise IllegalMove.coded(
                "shown_cards", "that move can't be taken back, since you have been shown cards after it"
            )
        return earlier

    def give_up(self, player: int) -> list[Event]:
        """End the deal for a Skat declarer, who loses the game at its value so far. It need not be their turn.

        Raises:
            IllegalMove: This person is no declarer whose game is being played.
        """
        seat, deal = self._seat_of(player, "give up"), self.match.deal
        deal.give_up(seat)
        return [Aided(player, GIVE_UP), *self._ending(deal)]

    def play_out(self, player: int) -> list[Event]:
        """Hand a person's seat to a bot for the rest of the deal. `advance` then moves for them too."""
        seat = self._seat_of(player, "hand over")
        return [] if self.has_handed_over(player) else self._note(PLAY_OUT, seat)

    def take_back(self, player: int) -> list[Event]:
        """Return a seat that was handed to a bot to its person. Nothing happens if it is theirs already."""
        if not self.has_handed_over(player):
            return []
        self._check_aids_left()
        return self._note(TAKE_BACK, self._seat_of(player, "take back"))

    def has_handed_over(self, player: int) -> bool:
        """Tell whether a bot now plays for a person. This is stored in the deal's record, so it survives a resume."""
        deal, changes = self.match.deal, (PLAY_OUT, TAKE_BACK, UNDO)
        own = [aid.kind for aid in deal.aids if deal.players[aid.seat] == player and aid.kind in changes]
        return own[-1:] == [PLAY_OUT]

    def snapshot(self, player: int | None = None) -> Snapshot:
        """Return the table as a player may see it now, or for None as a spectator, who sees only what all seats do.

        The result is a named tuple with the `scene` to draw, the player's `view` and `legal_moves`, the `names` by
        seat, the `player_to_move` and the score `sheet`.
        """
        match, deal = self.match, self.match.deal
        has_cards = player is not None and self._checked(player) in deal.players[: match.game.seats]
        view = match.view(player) if player is not None and has_cards else None
        scene = public_scene(deal) if view is None else scene_of(view)
        legal = [] if view is None else view.legal_moves
        return Snapshot(scene, view, names_by_seat(match, deal), match.player_to_move, legal, match.sheet)

    def _checked(self, player: int) -> int:
        return whole_number("player", player, 0, self.match.game.players - 1)

    def _seat_of(self, player: int, action: str) -> int:
        """Return a person's seat in the deal in progress, or refuse what they are about to do."""
        playing = self.match.deal.players[: self.match.game.seats]
        for is_so, why in (
            (self._checked(player) in self._bots, "a bot has that seat"),
            (self.match.is_over, "the match is over"),
            (player not in playing, "they sit this deal out"),
        ):
            if is_so:
                raise IllegalMove(f"{self.match.names[player]} cannot {action}: {why}")
        return playing.index(player)

    def _check_turn(self, player: int, action: str) -> None:
        self._seat_of(player, action)
        if player != self.waits_for:
            why = "a bot has that seat" if self.has_handed_over(player) else "it is not their turn"
            raise IllegalMove(f"{self.match.names[player]} cannot {action}: {why}")

    def _note(self, kind: str, seat: int) -> list[Event]:
        deal = self.match.deal
        deal.aids = (*deal.aids, Aid(kind, seat, len(deal.moves)))
        return [Aided(deal.players[seat], kind)]

    def _check_aids_left(self) -> None:
        """A seat can always be handed to a bot, but only once until it is taken back."""
        if len(self.match.deal.aids) >= MAX_AIDS:
            message = f"this deal has had its limit of {MAX_AIDS} hints, undos and changes of player"
            raise IllegalMove.coded("many_aids", message, n=MAX_AIDS)

    @cached_property
    def _stand_in(self) -> AgentRunner:
        return AgentRunner(_STAND_IN, load_agent(_STAND_IN, self.match.game))

    def _make(self, move: str) -> list[Event]:
        deal = self.match.deal
        player, tricks = deal.players[deal.seat_to_move or 0], sum(deal.tricks)
        deal.play(move)
        public = public_moves(deal)[-1]
        events: list[Event] = [Moved(player, None if public == HIDDEN_WORD else public)]
        if sum(deal.tricks) > tricks:
            cards, winner = tricks_of(deal)[-1]
            events.append(TrickTaken(deal.players[winner or 0], list(cards.values())))
        return events + self._ending(deal) if deal.is_over else events

    def _ending(self, deal: Deal) -> list[Event]:
        match, narrator = self.match, narrator_of(self.match.game)
        for bot in () if self._is_threaded else self._bots.values():
            bot.catch_up(deals_of(match), deal.deal_number)
        ended = DealEnded(deal, narrator.hidden_piles(deal), narrator.explanation(deal, names_by_seat(match, deal)))
        return [ended] if match.is_over else [ended, DealBegan(deal.deal_number + 1)]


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
