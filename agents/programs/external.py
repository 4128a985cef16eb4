"""Any program as an agent, over the protocol of docs/reference/protocol.md."""

import contextlib
import copy
import json
import os
import secrets
import threading
import weakref
from pathlib import Path
from typing import Any, Self

import numpy as np

from tricklab.simulator import DiceBatch, Game, IllegalMove, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.rng import key_from
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.internals import narrator_of
from tricklab.simulator.model.moves import describe_legal_moves
from tricklab.simulator.support.errors import quoted, real_number
from tricklab.simulator.support.files import as_text
from tricklab.simulator.support.formats import Format, check_format, parse_json
from tricklab.simulator.support.system import split_command

from ..core.agent import Agent, AgentError, Fault
from .process import Process

PROTOCOL = Format("tricklab-engine", 1)
MAX_REPLY_BYTES = 65_536
DEFAULT_TIMEOUT = 10.0
_TIMEOUTS_TO_START = 12  # a bot may have weights to load, or code to compile


def checked_timeout(seconds: float) -> float:
    """Check a program's seconds for a move."""
    return real_number("timeout", seconds, 0.001, 86_400)


class _Program:
    """One running copy of a bot, which has been greeted with a rule set."""

    def __init__(self, words: list[str], game: Game, timeout: float) -> None:
        try:
            self._process = Process(words, MAX_REPLY_BYTES)
        except (OSError, ValueError) as error:
            raise AgentError(f"cannot start {quoted(words[0])}: {getattr(error, 'strerror', error)}") from None
        self.close = weakref.finalize(self, self._process.end, 1.0)
        self.game = game
        try:
            greeting = {**PROTOCOL.stamp(), "game": game.name, "rules": game.options}
            self.greeting = self.ask(greeting, _TIMEOUTS_TO_START * timeout)
            check_format(self.greeting, PROTOCOL)
        except InvalidInput as error:
            self.kill()
            raise AgentError(f"when it was greeted, {error}") from None

    def kill(self) -> None:
        if self.close.detach():
            self._process.end(0)

    def ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        line, _, more = self._exchange(json.dumps(request).encode() + b"\n", timeout).partition(b"\n")
        if more:
            raise Fault(f"it flooded its output: it wrote {quoted(more)} after its answer {quoted(line)}")
        try:
            reply = parse_json(as_text(line))
        except InvalidInput:
            raise Fault(f"its answer {quoted(line)} is no JSON object") from None
        if "error" in reply:
            raise Fault(f"it refused: {str(reply['error'])[:500]!r}")
        return reply

    def _exchange(self, request: bytes, timeout: float) -> bytes:
        try:
            if stray := self._process.output(0):
                raise Fault(f"it flooded its output: it wrote {quoted(stray[:100])} unasked")
            self._process.send(request)
            answer = self._process.output(timeout)
        except EOFError:
            status = self._process.status(1)
            raise Fault("it closed its output" if status is None else f"it ended with the status {status}") from None
        if len(answer) > MAX_REPLY_BYTES and b"\n" not in answer[:MAX_REPLY_BYTES]:
            raise Fault(f"it flooded its output: a line ran past {MAX_REPLY_BYTES:,} bytes")
        if b"\n" not in answer:
            raise Fault(f"it gave no answer within {timeout:g} seconds (does it flush its output?)")
        return answer


class External(Agent):
    """An agent that is a program of its own, and speaks the protocol of docs/reference/protocol.md.

    Args:
        command: Split as a POSIX shell would, and started without one, once for each thread. On Windows a backslash
            is an ordinary character.
        timeout: Its seconds for a move. It has twelve times that to start.
    """

    needs_memory = thread_safe = True
    _most_views = 1

    def __init__(self, command: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        self._words = split_command(command)
        if not self._words:
            raise InvalidInput("exec: needs a command, as in 'exec:python bot.py'")
        self.timeout = checked_timeout(timeout)
        self._id = secrets.token_hex(8)
        self._programs: dict[int | None, _Program] = {}  # by thread; under None one that no thread has asked yet

    @property
    def files(self) -> list[Path]:
        """The files that its command names, such as a script and its weights."""
        named = (word.rpartition("=")[2] for word in self._words)
        return [Path(name) for name in named if os.path.isfile(name) and os.access(name, os.R_OK)]  # noqa: PTH113

    def __deepcopy__(self, memo: Any) -> Self:
        """Return an agent with the same programs under a new id, by which a program keeps each seat's notes apart."""
        twin = copy.copy(self)
        vars(twin).update(_id=secrets.token_hex(8), _programs=self._programs)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_programs": {}}

    def prepare(self, game: Game) -> None:
        """Start the program and greet it, or raise AgentError."""
        is_new, program = threading.get_ident() not in self._programs, self._program(game)
        if is_new:  # this thread may never play, so leave the program to the first that does
            self._programs[None] = self._programs.pop(threading.get_ident())
        version = program.greeting.get("agent_version")
        self.version = None if version is None else str(version)[:200]

    def close(self) -> None:
        """End its programs. They start again if it is asked to move."""
        while self._programs:
            self._programs.popitem()[1].close()

    def act(self, view: View, rng: np.random.Generator | None = None) -> str:
        """Ask the program for its move. Raise AgentError if it crashes, hangs or moves illegally."""
        return view.game.move_words[self._ask(ViewBatch.of([view])[0], key_from(rng))]

    def act_codes(self, views: ViewBatch, dice: DiceBatch) -> Array:
        """Ask the program for each view's move in turn, and return their codes."""
        return np.array([self._ask(view, key) for view, key in zip(views, dice.keys.tolist(), strict=True)], np.int64)

    def _program(self, game: Game) -> _Program:
        thread = threading.get_ident()
        program = self._programs.get(thread) or self._programs.pop(None, None)
        if program is None or program.game != game or not program.close.alive:
            program = _Program(self._words, game, self.timeout)
        self._programs[thread] = program
        return program

    def _ask(self, view: View, key: int) -> int:
        program, legal = self._program(view.game), view.legal_moves
        words = {
            "seat": view.seat,
            "phase": view.phase,
            "hand": view.hand,
            "trick": view.trick,
            "history": view.history,
        }
        request = {"id": self._id, "seed": f"{key % 2**64:016x}", **words, "legal_moves": legal}
        request |= narrator_of(view.game).facts(view)
        try:
            move = program.ask(request | {"view": json.loads(view.to_json())}, self.timeout).get("move")
            with contextlib.suppress(IllegalMove):
                if view.game.move_words[code := view.game.move_code(move)] in legal:  # type: ignore[arg-type]
                    return code
            raise Fault(f"it made the illegal move {quoted(move)}; {describe_legal_moves(view)}")
        except Fault:
            program.kill()
            raise
