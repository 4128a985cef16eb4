"""The server under load: `tricklab serve` runs in a process of its own, and this one plays at its tables.

Each table has one person among bots, over a real WebSocket. The database is in the current folder, so on its disk.
"""

import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import InvalidInput

from ..web.limits import USUAL_PACE
from .timing import Row, scaled

_TABLES, _SECONDS, _THINKING = 200, 60, 1.0
_SLOWEST_ACK, _SLOWEST_BOT = 0.1, 1.0  # seconds, for 99% of moves; a bot's are those beyond its pace
_HARD_SECONDS, _HARD_STEP, _MOST_TABLES = 20, 50, 1000
_MATCHES, _AT_ONCE = 200, 10
_SECONDS_TO_END = 10
_GAMES = ("skat", "ascenseur")
_SHORT_RULES: dict[str, dict[str, int]] = {"skat": {"length": 1}, "ascenseur": {"max_cards": 2}}


class _Server(NamedTuple):
    url: str
    processes: list[Any]  # psutil's. On Windows a virtual environment's Python is a launcher and its child


class _Samples(NamedTuple):
    """Seconds: until each person's move was acknowledged, and by which each bot's move was later than its pace."""

    acks: list[float]
    bots: list[float]


@contextmanager
def _server(pace: float) -> Iterator[_Server]:
    import psutil

    with tempfile.TemporaryDirectory(prefix="tricklab-bench-", dir=".") as data:
        command = [sys.executable, "-m", "tricklab.experiments.cli", "serve", "--port", "0", "--data", data]
        with subprocess.Popen([*command, "--pace", str(pace)], stdout=subprocess.PIPE, text=True) as process:
            family = [psutil.Process(process.pid)]
            try:
                if not (process.stdout and (words := process.stdout.readline().split())):
                    raise InvalidInput("the server has not started")
                family += family[0].children(recursive=True)
                yield _Server(words[-1], family)
            finally:
                process.terminate()
                psutil.wait_procs(family[1:], _SECONDS_TO_END)  # Windows can't remove the database while it is open


def _open_table(url: str, body: dict[str, Any], headers: dict[str, str]) -> dict[str, str]:
    request = urllib.request.Request(f"{url}/tables", json.dumps(body).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


async def _play_match(url: str, number: int, table: dict[str, Any], thinking: float, samples: _Samples) -> None:
    """Play one match as a person who passes, bets and plays at random."""
    from websockets.asyncio.client import connect

    headers = {"X-Forwarded-For": f"10.0.{number >> 8 & 255}.{number & 255}"}  # as a proxy tells people apart
    opened = await asyncio.to_thread(_open_table, url, table | {"name": "Person"}, headers)
    address = f"{url.replace('http', 'ws', 1)}/r/{opened['room']}/socket"
    rng, ids, state, last_news = random.Random(number), map(str, count()), dict[str, Any](), None
    async with connect(address, additional_headers=headers, proxy=None) as socket:

        async def receive() -> dict[str, Any]:
            nonlocal last_news
            message = json.loads(await socket.recv())
            if message["type"] == "error":
                raise InvalidInput(f"the server has refused: {message['error']}")
            state.update(message.get("state", {}))
            if news := message.get("news"):
                if news[0]["player"] != 0 and last_news and state["deal"]["trick"][1:]:
                    samples.bots.append(time.perf_counter() - last_news - USUAL_PACE)
                last_news = time.perf_counter()
            return message

        async def command(**words: Any) -> float:
            await asyncio.sleep(thinking)
            began = time.perf_counter()
            await socket.send(json.dumps({"id": next(ids), **words}))
            while (await receive())["type"] != "ack":
                pass
            return time.perf_counter() - began

        await socket.send(json.dumps({"token": opened["token"]}))
        while not state or state["room"]["stage"] != "over":
            deal = state.get("deal")
            if deal and state["result"] is not None:
                await command(type="next", number=deal["number"])
            elif deal and deal["legal"]:
                move = "pass" if "pass" in deal["legal"] else rng.choice(deal["legal"])
                samples.acks.append(await command(type="move", step=deal["step"], moves=[move]))
            else:
                await receive()


async def _hold(url: str, tables: int, bots: str, seconds: float) -> _Samples:
    """Keep so many tables going, and return what was measured once all had begun."""
    samples, ramp = _Samples([], []), seconds / 4

    async def keep_playing(number: int) -> None:
        await asyncio.sleep(ramp * number / tables)
        while True:
            await _play_match(url, number, {"game": _GAMES[number % 2], "bots": bots}, _THINKING, samples)

    async def measure() -> None:
        await asyncio.sleep(ramp)
        del samples.acks[:], samples.bots[:]

    print(f"holding {tables} tables with {bots} bots", file=sys.stderr)
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(measure(), *map(keep_playing, range(tables))), ramp + seconds)
    return samples


def _most_hard_tables(url: str, scale: float) -> int:
    """Bisect for the most tables at which both people and bots are answered in time."""
    step = scaled(_HARD_STEP, scale)
    low, high = 0, scaled(_MOST_TABLES // _HARD_STEP, scale) + 1
    while high - low > 1:
        middle = min((low + high) // 2, max(2 * low, 4))
        acks, bots = asyncio.run(_hold(url, middle * step, "hard", max(_HARD_SECONDS * scale, 4)))
        is_held = acks and np.quantile(acks, 0.99) <= _SLOWEST_ACK and np.quantile(bots or [0], 0.99) <= _SLOWEST_BOT
        low, high = (middle, high) if is_held else (low, middle)
    return low * step


async def _finish_matches(url: str, numbers: range) -> None:
    waiting = iter(numbers)

    async def keep_playing() -> None:
        for number in waiting:
            table = {"game": (game := _GAMES[number % 2]), "rules": _SHORT_RULES[game], "bots": "medium"}
            await _play_match(url, number, table, 0, _Samples([], []))

    await asyncio.gather(*(keep_playing() for _ in range(_AT_ONCE)))


def bench_web(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run, and has fewer tables."""
    if not all(map(find_spec, ("psutil", "websockets"))):
        raise InvalidInput("this needs the server: install tricklab with its extra [web]")
    found: dict[str, float] = {"medium-tables": scaled(_TABLES, scale)}
    with _server(USUAL_PACE) as server:
        acks, bots = asyncio.run(_hold(server.url, scaled(_TABLES, scale), "medium", max(_SECONDS * scale, 4)))
        found |= {"moves-acknowledged": len(acks), "percent-within-100-ms": 100 * float(np.mean(np.less(acks, 0.1)))}
        found |= {f"ack-ms-p{share}": 1000 * float(np.percentile(acks, share)) for share in (50, 99)}
        found["bot-late-ms-p99"] = 1000 * float(np.percentile(bots or [0], 99))
        found["hard-tables"] = _most_hard_tables(server.url, scale)
    with _server(0) as server:
        first = scaled(_MATCHES, scale)
        for numbers in (range(first), range(first, 10 * first)):
            print(f"finishing {len(numbers)} matches", file=sys.stderr)
            asyncio.run(_finish_matches(server.url, numbers))
            held = sum(process.memory_info().rss for process in server.processes)
            found[f"megabytes-after-{numbers.stop}-matches"] = held / 1e6
    return [{"name": name, "value": value, "baseline": None, "ratio": None} for name, value in found.items()]
