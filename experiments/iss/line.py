"""A connection to the server: plain TCP, with one message to a line."""

import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted

MAX_LINE_BYTES = 1 << 18  # a table's sheet comes in one line
_SECONDS_TO_LOG_IN, _PROTOCOL = 30, "14"
_NAME = re.compile(r"[A-Za-z][!-9;-~]{2,7}")


def checked_name(name: str) -> str:
    """Return an account's name, or raise InvalidInput."""
    if not _NAME.fullmatch(name):
        why = "3 to 8 ASCII characters that begin with a letter, without a space or a colon"
        raise InvalidInput(f"a name on the server has {why}, unlike {quoted(name)}")
    return name


class Account(NamedTuple):
    """Where to log in, and as whom."""

    host: str
    port: int
    name: str
    password: str

    @classmethod
    def checked(cls, server: str, name: str, password: str) -> "Account":
        """Return the account for a user's words. No message holds the password."""
        host, _, port = server.rpartition(":")
        if not host or not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 1 << 16:
            raise InvalidInput(f"--server must be HOST:PORT, not {quoted(server)}")
        if not password or not password.isprintable():
            raise InvalidInput("the password must be one line of text")
        return cls(host.strip("[]"), int(port), checked_name(name), password)

    def __repr__(self) -> str:
        return f"{self.name} at {self.host}:{self.port}"

    def told(self, text: str) -> str:
        """Return the server's words as they may be shown: escaped, cut short, and without the password."""
        return quoted(text.replace(self.password, "..."))


class Line:
    """A connection that is logged in. It raises OSError if the line fails, and InvalidInput if it is refused."""

    def __init__(self, account: Account) -> None:
        try:
            self._socket = socket.create_connection((account.host, account.port), _SECONDS_TO_LOG_IN)
        except UnicodeError:
            raise InvalidInput(f"{quoted(account.host)} is no host's name") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self._socket.makefile("rb")
        try:
            self._log_in(account)
        except BaseException:
            self._stream.close()
            self._socket.close()
            raise
        self._socket.settimeout(None)

    def send(self, *words: object) -> None:
        """Send a line. If that fails the listener hears of it, since reading fails too."""
        with suppress(OSError):
            self._socket.sendall(" ".join(map(str, words)).encode() + b"\n")

    def listen(self, hear: Callable[[str | None], None]) -> None:
        """Give each line to `hear`, from another thread, and None once the connection has ended."""

        def read_all() -> None:
            with suppress(OSError), self._socket, self._stream:
                while True:
                    hear(self._read())
            hear(None)

        threading.Thread(target=read_all, daemon=True).start()

    def close(self) -> None:
        """End the connection."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> str:
        """A line that is too long is skipped, and comes as an empty one."""
        line, pieces = b"", 0
        while not line.endswith(b"\n"):
            if not (line := self._stream.readline(MAX_LINE_BYTES)):
                raise ConnectionError("the server has closed the connection")
            pieces += 1
        return line.decode(errors="replace").strip() if pieces == 1 else ""

    def _log_in(self, account: Account) -> None:
        self.send(account.name)
        if (answer := self._read()).lower() == "password:":  # nothing else is told the password
            self.send(account.password)
            answer = self._read()
        if not answer.startswith("Welcome "):
            why = "the name or the password is wrong" if "_id_pw_mismatch" in answer else account.told(answer)
            raise InvalidInput(f"the server has refused the login: {why}")
        if not (version := answer.rpartition("version ")[2]).startswith(_PROTOCOL):
            raise InvalidInput(
                f"the server speaks version {account.told(version)} of its protocol, and not {_PROTOCOL}"
            )
