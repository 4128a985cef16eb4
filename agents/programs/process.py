"""A program that runs beside this one, and is spoken to through pipes."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from tricklab.simulator.support.system import LONGEST_WAIT


class Process:
    """A running program. Threads serve its pipes, because Windows can't wait for a pipe with a time limit.

    Args:
        words: The program's name and its arguments.
        most_bytes: Once more than this many lie unread, no more are taken from the program.

    Raises:
        OSError: It can't be started.
    """

    def __init__(self, words: Sequence[str], most_bytes: int) -> None:
        # A group of its own keeps the terminal's Ctrl-C from it.
        how: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        if sys.platform == "win32":
            how["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
            # Windows itself would look beside this Python before the PATH, and so miss a virtual environment's.
            words = [shutil.which(words[0]) or words[0], *words[1:]]
        else:
            how["start_new_session"] = True
        self._popen, self._most_bytes = subprocess.Popen(words, **how), most_bytes
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._unread, self._is_heard, self._news = b"", True, threading.Condition()
        for serve, pipe in ((self._write, self._popen.stdin), (self._read, self._popen.stdout)):
            threading.Thread(target=serve, args=(pipe,), daemon=True).start()

    def send(self, content: bytes) -> None:
        """Give it some input, without waiting until it has read that."""
        self._unsent.put(content)

    def output(self, timeout: float) -> bytes:
        """Wait for the end of a line, or for more than `most_bytes`, and take all that it has written.

        When the time is up, return what there is.

        Raises:
            EOFError: It has closed its output without ending a line.
        """
        deadline = time.monotonic() + timeout
        with self._news:
            while self._is_heard and b"\n" not in self._unread and (left := deadline - time.monotonic()) > 0:
                self._news.wait(min(left, LONGEST_WAIT))
            taken, self._unread = self._unread, b""
            if not self._is_heard and b"\n" not in taken and len(taken) <= self._most_bytes:
                raise EOFError
            return taken

    def status(self, timeout: float) -> int | None:
        """Return its exit status, or None if it still runs after some seconds."""
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(timeout)
        return self._popen.returncode

    def end(self, patience: float) -> None:
        """Close its input, which asks it to end. After some seconds kill it, and whatever it has started."""
        if sys.platform == "win32":
            import psutil

            family = []  # Windows can't kill a group, and finds a process's children only while it lives
            with suppress(psutil.Error):
                family = psutil.Process(self._popen.pid).children(recursive=True)
        self._unsent.put(None)
        self.status(patience)
        if sys.platform == "win32":
            for member in (self._popen, *family):
                with suppress(psutil.Error, OSError):
                    member.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # if it has ended, its output tells
            while (content := self._unsent.get()) is not None:
                while content:
                    content = content[pipe.write(content) :]

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while self._is_heard:
                try:
                    part = pipe.read(self._most_bytes)
                except OSError:
                    part = b""
                with self._news:
                    self._unread += part
                    self._is_heard = bool(part) and len(self._unread) <= self._most_bytes
                    self._news.notify()
