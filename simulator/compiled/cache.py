"""Where compiled code is kept between runs. Trouble with the disk costs time, and nothing else."""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ..support.files import replace_file

DAYS_KEPT = 30
_FOLDER_NAME = re.compile("[0-9a-f]{16}")  # all else in the root is somebody else's
_CHECKSUM_BYTES = 16
_PATIENCE = 120  # seconds to wait for another process that is making an entry


def root() -> Path:
    """The folder that holds the caches of all versions and processors."""
    if chosen := os.environ.get("TRICKLAB_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(base), "tricklab")  # noqa: PTH111 (Path's raises where there is no home)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.blake2b(key.encode() + content, digest_size=_CHECKSUM_BYTES).digest()


def _is_stale(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - DAYS_KEPT * 86_400


class Cache:
    """A folder of entries, each a file with a checksum. A file's time is that of its last use."""

    def __init__(self, root: Path, name: str) -> None:
        self.folder = root / name
        with suppress(OSError):
            os.utime(self.folder)
        with suppress(OSError):
            for folder in root.iterdir():
                if _FOLDER_NAME.fullmatch(folder.name) and _is_stale(folder) and all(map(_is_stale, folder.rglob("*"))):
                    shutil.rmtree(folder, ignore_errors=True)

    def read(self, key: str) -> bytes | None:
        """An entry, or None if it is missing or damaged."""
        try:
            stored = (self.folder / key).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self.folder / key)
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return content if checksum == _checksum(key, content) else None

    def write(self, key: str, content: bytes) -> bool:
        """Store an entry whole or not at all, and tell which."""
        draft = self.folder / f"{key}.{secrets.token_hex(6)}"
        try:
            draft.write_bytes(_checksum(key, content) + content)
            replace_file(draft, self.folder / key)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            return False
        return True

    @cached_property
    def is_writable(self) -> bool:
        """Whether entries can be stored. The first call makes the folder, and prunes its stale entries."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            for file in filter(_is_stale, self.folder.iterdir()):
                file.unlink()
        return self.write("probe", bytes(4096))

    @contextmanager
    def making(self, key: str) -> Iterator[None]:
        """Wait for any other process that is making this entry, and keep others waiting meanwhile."""
        from filelock import FileLock  # slow to import, and a run from a full cache does without it

        with ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # at worst both make it
                if self.is_writable:
                    stack.enter_context(FileLock(self.folder / f"{key}.lock", _PATIENCE))
            yield
