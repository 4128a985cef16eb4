"""The terminal's face of a `TableSession`: it prompts for moves, tells what happens, and keeps the record."""

import contextlib
import subprocess
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.text import Text

from tricklab.simulator import InvalidInput, View
from tricklab.simulator.model.aids import GIVE_UP, PLAY_OUT, UNDO
from tricklab.simulator.records.jsonl import MatchRecord
from tricklab.simulator.support.files import write_atomically
from tricklab.simulator.support.system import join_command

from ..analysis.advice import recommendations
from ..rating.match import match_luck
from ..support.terminal import table
from .luck import luck_summary
from .screen import in_colour, row_of, table_for
from .session import Aided, DealBegan, DealEnded, Event, Moved, TableSession, TrickTaken

_HINTS, _ROWS_AFTER_A_DEAL = 5, 36
_LONGEST_LINE = 200
_LEAVING = ("quit", "exit")
_HELP = (
    "Type a move: a card such as CJ, h10 or 7s, a bid or a bet such as 18, or a word such as pass. "
    "Enter alone makes the only legal move. Or type: hint, undo, give up, play out (a bot finishes your deal), "
    "moves (those so far), sheet, help, quit."
)
_AIDS = {UNDO: "takes a move back", PLAY_OUT: "lets a bot play the deal out", GIVE_UP: "gives up"}


class _PersonLeft(Exception):
    """A person has quit, or the input has ended."""


class Terminal:
    """Shows a session's events, prompts its people for their moves, and keeps its match in `file`."""

    def __init__(self, session: TableSession, file: Path) -> None:
        self.session, self.match, self.file, self.console = session, session.match, file, Console(highlight=False)
        self._record = MatchRecord(self.match)
        self._at_the_keys: int | None = None
        self._news: list[RenderableType] = []  # since the screen was last cleared for another person

    def run(self) -> None:
        """Play until the match is over or a person leaves. The match is saved however this ends."""
        match, session, file = self.match, self.session, join_command([str(self.file)])
        with contextlib.suppress(ImportError, AttributeError):  # Windows has none, or a stand-in that lacks parts
            import readline  # it gives input() its editing keys

            readline.set_auto_history(len(session.people) == 1)  # or the up arrow would show another's discards
        if not match.is_over:
            resumes = bool(match.deals or match.deal.moves)
            self._say(f"{'Going on with' if resumes else 'A new match in'} {file}: {match.game!r}.\n{_HELP}")
            self._save()
            try:
                self._show(DealBegan(match.deal.deal_number))
                while not match.is_over:
                    for event in session.advance() if (person := session.waits_for) is None else self._ask(person):
                        self._show(event)
            except _PersonLeft:
                return self._say(f"The match is in {file}. The same command goes on with it.")
            finally:
                self._save()
        else:
            self._show_sheet()
        if luck := match_luck(match):
            self.console.print(luck_summary(luck, match.names, session.people))
        return self._say(f"The match is over. To go through it: tricklab review {file}")

    def _show(self, event: Event) -> None:
        match event:
            case DealBegan(number):
                self._tell(Text(f"\nDeal {number} of {self.match.game.match_length}", "bold underline"))
            case Moved(player, move):
                self._tell(Text.assemble(f"  {self.match.names[player]}: ", in_colour(move or "lays a card down")))
            case TrickTaken(player, cards):
                self._tell(Text.assemble("  ", row_of(cards), f" to {self.match.names[player]}"))
            case Aided(player, kind):
                self._tell(Text(f"  {self.match.names[player]}: {_AIDS[kind]}"))
            case DealEnded(_, piles, explanation):
                self._save()
                for name, cards in piles.items():
                    self._tell(Text.assemble(f"{name.capitalize()}: ", row_of(cards)))
                self._tell(Text("\n".join(explanation), "bold"))
                self._show_sheet(last=_ROWS_AFTER_A_DEAL)

    def _ask(self, person: int) -> list[Event]:
        """Prompt a person until they make a legal move, and return what it led to."""
        _, view, names, _, legal, _ = self.session.snapshot(person)
        assert view is not None
        self._save()  # whatever ends the process is likeliest to come while it waits
        self._hand_over(person)
        self.console.print(table_for(view, names))
        aids = {UNDO: self.session.undo, PLAY_OUT: self.session.play_out, GIVE_UP: self.session.give_up}
        while True:
            line = self._read(f"{view.phase}> ")
            if not self._obeys(command := " ".join(line.lower().split()), view, names):
                try:
                    return aids[command](person) if command in aids else self.session.play(person, line or legal)
                except InvalidInput as error:
                    self._say(str(error))

    def _save(self) -> None:
        write_atomically(self.file, self._record.lines())

    def _say(self, text: str) -> None:
        self.console.print(Text(text))

    def _tell(self, news: Text) -> None:
        """Print something that all at the table may know, and keep it for whoever takes the keyboard next."""
        self._news = [*self._news[-3 * self.match.game.players :], news]
        self.console.print(news, crop=False)

    def _show_sheet(self, last: int | None = None) -> None:
        self._tell(Text(f"\n{self.match.sheet.to_text(self.console.width, last)}", no_wrap=True, overflow="ignore"))

    def _read(self, prompt: str) -> str:
        try:
            return input(prompt).strip()[:_LONGEST_LINE]
        except UnicodeDecodeError:
            return "?"
        except EOFError:
            print()
            raise _PersonLeft from None

    def _clear(self) -> None:
        """Wipe the screen, and what has scrolled out of sight."""
        if self.console.legacy_windows:  # it takes no escape codes, and rich then leaves it as it is
            subprocess.run("cls", shell=True, check=False)
        else:
            self.console.clear()
            self.console.file.write("\x1b[3J")

    def _hand_over(self, player: int) -> None:
        """Where several people share the terminal, clear it and wait, so that none sees another's cards."""
        if len(self.session.people) > 1 and player != self._at_the_keys:
            if self.console.is_terminal and self._at_the_keys is not None:
                self._clear()
                self.console.print(Group(*self._news), crop=False)
            answer = self._read(f"\n{self.match.names[player]}'s turn: press Enter when only you can see. ")
            if answer.lower() in _LEAVING:
                raise _PersonLeft
        self._at_the_keys = player

    def _obeys(self, command: str, view: View, names: list[str]) -> bool:
        """Carry out a command such as "hint", and tell whether the line was one."""
        if command in _LEAVING:
            raise _PersonLeft
        if command == "hint":
            advice = self.session.hint(view.players[view.seat])
            self._save()
            self.console.print(*(table(*part) for part in recommendations(advice, _HINTS)))
            self._say(advice.reason)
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
