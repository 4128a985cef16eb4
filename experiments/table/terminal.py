"""Runs a match between people and bots: asks for the moves, tells what happens, and keeps the record."""

import contextlib
import shlex

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.text import Text

from tricklab.agents.core.runner import AgentRunner
from tricklab.simulator import Deal, DiceBatch, IllegalMove, InvalidInput, View, ViewBatch, write_records
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.model.batch import Waiting
from tricklab.simulator.model.internals import narrator_of, spec_of
from tricklab.simulator.model.match import names_by_seat
from tricklab.simulator.model.moves import describe_legal_moves, split_moves
from tricklab.simulator.model.scenes import tricks_of
from tricklab.simulator.support.errors import quoted

from ..analysis.advice import advise, recommendations
from ..support.terminal import table
from .screen import in_colour, row_of, table_for
from .seating import Seating

_HINT_WORLDS, _HINTS = 512, 5
_LONGEST_LINE = 200
_LEAVING = ("quit", "exit")
_HELP = (
    "Type a move: a card such as CJ, h10 or 7s, a bid or a bet such as 18, or a word such as pass. "
    "Enter alone makes the only legal move. Or type: hint, moves (those so far), sheet, help, quit."
)


class _LeftError(Exception):
    """A person has quit, or the input has ended."""


class Host:
    def __init__(self, seating: Seating) -> None:
        self.match, self.file, self.console = seating.match, seating.file, Console(highlight=False)
        self.bots = {player: AgentRunner(self.match.names[player], bot) for player, bot in seating.bots.items()}
        self._at_the_keys: int | None = None
        self._news: list[RenderableType] = []  # since the screen was last cleared for another person

    def run(self) -> None:
        match, file = self.match, shlex.quote(str(self.file))
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (it gives input() its editing keys)
        if not match.is_over:
            resumes = bool(match.deals or match.deal.moves)
            self._say(f"{'Going on with' if resumes else 'A new match in'} {file}: {match.game!r}.\n{_HELP}")
            self._save()
            try:
                while not match.is_over:
                    self._play_deal(match.deal)
            except _LeftError:
                return self._say(f"The match is in {file}. The same command goes on with it.")
            finally:
                self._save()
        else:
            self._show_sheet()
        return self._say(f"The match is over. To go through it: tricklab review {file}")

    def _save(self) -> None:
        write_records(self.file, self.match)

    def _say(self, text: str) -> None:
        self.console.print(Text(text))

    def _tell(self, news: Text) -> None:
        """What all at the table may know."""
        self._news = [*self._news[-3 * self.match.game.players :], news]
        self.console.print(news, crop=False)

    def _show_sheet(self) -> None:
        self._tell(Text(f"\n{self.match.sheet!r}", no_wrap=True, overflow="ignore"))

    def _play_deal(self, deal: Deal) -> None:
        self._tell(Text(f"\nDeal {deal.deal_number} of {self.match.game.match_length}", "bold underline"))
        while (seat := deal.seat_to_move) is not None:
            player = deal.players[seat]
            for move in self._bots_move(deal, seat) if player in self.bots else self._persons_moves(deal, seat):
                self._make(deal, seat, move)
        self._save()
        called, aside = narrator_of(deal.game).aside(deal)
        if aside and called == spec_of(deal.game).spare_pile:
            self._tell(Text.assemble(f"The {called}: ", row_of(aside)))
        self._tell(Text("\n".join(narrator_of(deal.game).explanation(deal, names_by_seat(self.match, deal))), "bold"))
        self._show_sheet()

    def _make(self, deal: Deal, seat: int, move: str) -> None:
        names, tricks = names_by_seat(self.match, deal), sum(deal.tricks)
        deal.play(move)
        public = deal.view((seat + 1) % deal.game.seats).moves[-1]
        self._tell(Text.assemble(f"  {names[seat]}: ", "lays a card down" if public == "??" else in_colour(public)))
        if sum(deal.tricks) > tricks:
            cards, winner = tricks_of(deal)[-1]
            self._tell(Text.assemble("  ", row_of(cards.values()), f" to {names[winner or 0]}"))

    def _bots_move(self, deal: Deal, seat: int) -> list[str]:
        """Its dice hang on the position, so a match that is resumed goes on as it would have."""
        bot, views = self.bots[deal.players[seat]], ViewBatch.of([deal.view(seat)])
        key = root_key(self.match.seed, f"dice {deal.deal_number} {len(deal.moves)}")
        playings = np.array([deal.deal_number])
        codes = bot.answer(Waiting(np.zeros(1, np.int64), views, DiceBatch(np.array([key]))), playings)
        bot.check(views, codes)
        return [deal.game.move_words[codes[0]]]

    def _read(self, prompt: str) -> str:
        try:
            return input(prompt).strip()[:_LONGEST_LINE]
        except UnicodeDecodeError:
            return "?"
        except EOFError:
            print()
            raise _LeftError from None

    def _hand_over(self, player: int) -> None:
        """Where several people share the terminal, none is to see another's cards."""
        if len(self.match.names) - len(self.bots) > 1 and player != self._at_the_keys:
            if self.console.is_terminal and self._at_the_keys is not None:
                self.console.clear()
                self.console.file.write("\x1b[3J")  # and what has scrolled out of sight
                self.console.print(Group(*self._news), crop=False)
            answer = self._read(f"\n{self.match.names[player]}'s turn: press Enter when only you can see. ")
            if answer.lower() in _LEAVING:
                raise _LeftError
        self._at_the_keys = player

    def _persons_moves(self, deal: Deal, seat: int) -> list[str]:
        view, names = deal.view(seat), names_by_seat(self.match, deal)
        self._hand_over(deal.players[seat])
        self.console.print(table_for(view, names))
        while True:
            line = self._read(f"{view.phase}> ")
            if not self._obeys(line.lower(), view, names):
                try:
                    return _moves_in(line, deal)
                except InvalidInput as error:
                    self._say(str(error))

    def _obeys(self, command: str, view: View, names: list[str]) -> bool:
        if command in _LEAVING:
            raise _LeftError
        if command == "hint":
            advice = advise(view, worlds=_HINT_WORLDS)
            self.console.print(*(table(*part) for part in recommendations(advice, _HINTS)))
        elif command == "moves":
            told = [Text.assemble(f"{names[seat]} ", in_colour(move)) for seat, move in view.history]
            self.console.print(Text(", ").join(told) if told else "None yet.")
        elif command == "sheet":
            self._show_sheet()
        elif command in ("help", "?") or (not command and len(view.legal_moves) > 1):
            self._say(_HELP)
        else:
            return False
        return True


def _moves_in(line: str, deal: Deal) -> list[str]:
    """One move, or several cards that are laid down together. If any is illegal, none is made."""
    trial, words = deal.copy(), split_moves(deal.game, line) if line else list(deal.legal_moves())
    if not words or (len(words) > 1 and deal.phase not in ("discard", "pool")):
        raise IllegalMove(f"{quoted(line)} is not one move; {describe_legal_moves(deal)}")
    for word in words:
        if trial.phase != deal.phase or trial.seat_to_move != deal.seat_to_move:
            raise IllegalMove(f"{quoted(line)} is more than you have to lay down")
        trial.play(word)
    return trial.moves[-len(words) :]
