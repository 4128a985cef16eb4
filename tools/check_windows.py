"""Installs the wheel under Wine and uses it as on Windows: `python tools/check_windows.py [--folder DIR] [CHECK ...]`.

It needs x86-64 Linux, tricklab's extra [dev] and micromamba. It installs Wine with apt, and Python for Windows from
conda-forge. The folder keeps Python, the libraries and the compiled code for the next run. CI doesn't call it.
"""

import argparse
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx2
import openpyxl
import psutil
from websockets.sync.client import connect

from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, Skat, read_records

ROOT = Path(__file__).resolve().parent.parent
PACKAGED = ("pyproject.toml", "README.md", "simulator", "agents", "envs", "experiments")
PATIENCE = 1200  # seconds for a command, which may have to compile
BAD_INPUT, INTERRUPTED = 2, 130

# Windows calls a program's handler of Ctrl-C on a thread of its own, and so does this once the file `stop` is there.
INTERRUPTIBLE = """
import os, signal, threading, time
from tricklab.experiments.cli import main

def press():
    while not os.path.exists("stop"):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=press, daemon=True).start()
main()
"""


class Windows:
    """Wine with a virtual environment, in a folder. Commands run in `here`, and `errors` are the last one's."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.here, self.errors = folder, folder, ""
        self.python, self.tricklab = (folder / "venv" / "Scripts" / name for name in ("python.exe", "tricklab.exe"))
        foreign = ("PYTHON", "TRICKLAB_", "NUMBA_", "XDG_CACHE", "VIRTUAL_ENV")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEPATH": as_on_windows(self.python.parent),  # as if the environment had been activated
            # NumPy needs Microsoft's C library, which comes with Python. The others would open windows or add menus.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d",
            "KMP_AFFINITY": "disabled",  # or torch asks for the processors' layout, which Wine 8 can't tell
            "LC_ALL": "C.UTF-8",
        }

    @contextmanager
    def started(self, *words: object) -> Iterator[subprocess.Popen[str]]:
        """Start a program. All its streams are pipes, since Python can't take a file from Wine 8 as one."""
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        pipes |= {"encoding": "utf-8", "errors": "replace"}  # a user's script writes in the old code page
        with subprocess.Popen(["wine", *map(str, words)], cwd=self.here, env=self._environment, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def finish(self, process: subprocess.Popen[str], typed: str = "", status: int = 0, within: float = PATIENCE) -> str:
        """Wait for a program to end with a status and without a traceback, and return its output."""
        output, self.errors = process.communicate(typed, within)
        is_well = process.returncode == status and "Traceback" not in self.errors
        assert is_well, f"status {process.returncode}\n{output}{self.errors}"
        return output

    def run(self, *words: object, typed: str = "", status: int = 0) -> str:
        """Start a program and `finish` it."""
        with self.started(*words) as process:
            return self.finish(process, typed, status)

    def run_script(self, script: str) -> str:
        """Run a user's script."""
        (self.here / "script.py").write_text(script, encoding="utf-8")
        return self.run(self.python, "script.py")

    def interrupt(self, process: subprocess.Popen[str], status: int) -> None:
        """Press Ctrl-C in a program that runs INTERRUPTIBLE, and wait for its prompt end."""
        (self.here / "stop").touch()
        self.finish(process, status=status, within=20)
        (self.here / "stop").unlink()

    def install(self) -> None:
        """Set up what is missing, and install the wheel of the source as it is now."""
        if not (base := self.folder / "python" / "python.exe").exists():
            create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(base.parent), "--platform", "win-64"]
            wanted = ["--override-channels", "--channel", "conda-forge", "python=3.11"]
            subprocess.run([*create, *wanted], env=os.environ | {"CONDA_OVERRIDE_WIN": "10"}, check=True)
        if not (self.folder / "venv" / "Scripts" / "pip.exe").exists():
            self.run("winecfg", "-v", "win10")
            self._add_random_numbers()
            self.run(base, "-m", "venv", "venv")
        with tempfile.TemporaryDirectory() as copy:  # a build in place would pack what older builds have left
            for name in PACKAGED:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, Path(copy, name))
            subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", copy, copy], check=True)
            wheel = as_on_windows(next(Path(copy).glob("*.whl")))
            pip = self.python, "-m", "pip", "install", "--no-compile", "-c", as_on_windows(ROOT / "constraints.txt")
            self.run(*pip, "--force-reinstall", "--no-deps", wheel)
            self.run(*pip, f"{wheel}[train,web]")

    def _add_random_numbers(self) -> None:
        """Libraries in Rust need Windows 10's ProcessPrng. Wine 8 lacks it, but has its like under an older name."""
        if (library := self.folder / "wine/drive_c/windows/system32/bcryptprimitives.dll").exists():
            return
        (exports := self.folder / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        subprocess.run(["x86_64-w64-mingw32-as", "-o", empty := self.folder / "empty.o", os.devnull], check=True)
        subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", library, empty, exports], check=True)

    @contextmanager
    def booted(self) -> Iterator[None]:
        """Run Wine's own services, which would otherwise hold the first program's pipes. End all that is left."""
        (self.folder / "wine").mkdir(parents=True, exist_ok=True)
        try:
            for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
                subprocess.run(command, env=self._environment, stderr=subprocess.DEVNULL, check=True)
            yield
        finally:
            for option in ("--kill", "--wait"):
                subprocess.run(["wineserver", option], env=self._environment, check=False)


def as_on_windows(path: Path) -> str:
    """Return the name by which Wine knows a path."""
    return "Z:" + str(path).replace("/", "\\")


def wait_until(holds: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain for {seconds} seconds"
        time.sleep(0.1)


def runs_here(windows: Windows, word: str) -> bool:
    """Tell whether a process in the current folder has a word in its command."""
    found = (process.info for process in psutil.process_iter(["cwd", "cmdline"]))
    return any(x["cwd"] == str(windows.here) and word in " ".join(x["cmdline"] or ()) for x in found)


def check_sheet(windows: Windows) -> None:
    """A CSV file and a workbook give the same sheet, and a name that no old code page has survives a pipe."""
    text = (ROOT / "tests/data/skat.csv").read_text(encoding="utf-8").replace("Ben", "Łukasz")
    (windows.here / "Grüße.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append(line.split(","))
    book.save(windows.here / "evening.xlsx")
    shown = windows.run(windows.tricklab, "sheet", "skat", "Grüße.csv", "--csv", "scores.csv")
    assert all(name in shown for name in ("Dörte", "Łukasz")), shown
    assert windows.run(windows.tricklab, "sheet", "skat", "evening.xlsx", "--csv", "scores.csv") == shown
    assert "Łukasz" in (windows.here / "scores.csv").read_text(encoding="utf-8")


def check_files(windows: Windows) -> None:
    """Saving waits for a reader, and gives one message if the file stays open."""
    refusal = windows.run_script("""
import threading
from tricklab.simulator import InvalidInput
from tricklab.simulator.support.files import write_atomically

write_atomically("kept", [b"first"])
threading.Timer(0.3, open("kept").close).start()
write_atomically("kept", [b"second"])
with open("kept"):
    try:
        write_atomically("kept", [b"third"])
    except InvalidInput as error:
        print(error)
""")
    assert ((windows.here / "kept").read_text(), refusal[:17]) == ("second", "cannot write kept"), refusal
    assert not list(windows.here.glob(".*.tmp"))


def check_tournament(windows: Windows) -> None:
    """Worker processes play every deal of both games as Linux does, and a folder's tournament goes on."""
    agents = {Skat(): ["hard:worlds=4", "pimc:worlds=2"], Ascenseur(): ["hard:worlds=4", "medium", "heuristic"]}
    for game, names in agents.items():
        played = windows.run_script(f"""
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, Skat

print(tournament({game!r}, {names}, 20, workers=2, processes=True, out="{game.name}").games.to_json())
""")
        on_linux = tournament(game, names, 20, progress=False, out=windows.here / f"{game.name} on Linux")
        assert json.loads(played) == json.loads(on_linux.games.to_json()), game
    more = "--deals", 24, "--out", "ascenseur", "--report", "report.html", "--json"
    assert json.loads(windows.run(windows.tricklab, "tournament", "ascenseur", *names, *more))["deals"] == 24
    assert "image/svg+xml" in (windows.here / "report.html").read_text(encoding="utf-8")


def check_own_agent(windows: Windows) -> None:
    """A script without a guard for `__main__` runs once, and its own class plays on worker processes."""
    shown = windows.run_script("""
from tricklab.agents import Agent
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur

class First(Agent):
    def act(self, view, rng):
        return view.legal_moves[0]

print("begun", flush=True)
print(tournament(Ascenseur(), [First(), "heuristic"], 8, workers=2, processes=True))
""")
    assert (shown.count("begun"), "First" in shown) == (1, True), shown


def check_workers(windows: Windows) -> None:
    """Ctrl-C ends the wait for a busy worker, and the worker with it."""
    seconds = windows.run_script("""
import signal, threading, time
from tricklab.experiments.support.workers import as_they_end, process_pool

try:
    with process_pool(100) as pool:
        pool.submit(int).result()
        began = time.monotonic()
        threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
        list(as_they_end([pool.submit(time.sleep, 60)]))
except KeyboardInterrupt:
    print(time.monotonic() - began)
""")
    assert float(seconds) < 20, seconds
    wait_until(lambda: not runs_here(windows, "loky"), 10)


def check_programs(windows: Windows) -> None:
    """A bot is named by a path with blanks and backslashes, and one that hangs is ended with its own child."""
    bot = as_on_windows(Path(shutil.copy(ROOT / "examples/bot.py", windows.here)))
    command = windows.tricklab, "tournament", "ascenseur", "--deals", 4, "--cards", 3, "--json"
    for spec in (f'exec:python "{bot}"', f"exec:'{as_on_windows(windows.python)}' bot.py", "exec:tricklab engine easy"):
        assert json.loads(windows.run(*command, f"bot={spec}", "heuristic"))["deals"] == 4
    (windows.here / "hangs.py").write_text("""
import subprocess, sys, time
import numba  # which only the virtual environment's Python has

subprocess.Popen([sys._base_executable, "-c", "import time; time.sleep(600)", "offspring"])
print(input(), flush=True)
time.sleep(600)
""")
    windows.run(*command, "exec:python hangs.py", "heuristic", "--timeout", 2, "--workers", 1, status=BAD_INPUT)
    assert "gave no answer within 2 seconds" in windows.errors, windows.errors
    wait_until(lambda: not runs_here(windows, "offspring") and not runs_here(windows, "hangs.py"), 10)


def check_play(windows: Windows) -> None:
    """A match is locked while it is played, is left and taken up again, and leaves only its record."""
    command = windows.tricklab, "play", "ascenseur", "--level", "easy", "--save", "our match.jsonl"
    with windows.started(*command, "--seed", 1, "--rule", "max_cards=2") as first:
        wait_until((windows.here / "our match.jsonl").exists, PATIENCE)
        windows.run(*command, status=BAD_INPUT)
        assert "another process is at work" in windows.errors, windows.errors
        shown = windows.finish(first, "hint\n0\n♠J\nquit\n")
    assert all(text in shown for text in ("the advised one first", "You: ♠J", "Deal 2 of 3")), shown
    shown = windows.run(*command, typed="play out\n" * 2)
    assert 'tricklab review "our match.jsonl"' in shown, shown
    assert next(read_records(windows.here / "our match.jsonl")).is_over
    assert not list(windows.here.glob(".*"))


def play_at_a_table(url: str, http: httpx2.Client) -> None:
    """Play a short match against bots, as a page would."""
    table = http.post("/tables", json={"game": "ascenseur", "name": "Dörte", "rules": {"max_cards": 1}}).json()
    with connect(f"{url.replace('http', 'ws')}/r/{table['room']}/socket", proxy=None) as line:
        state: dict[str, Any] = {}
        answered = set()
        line.send(json.dumps({"token": table["token"]}))
        line.send(json.dumps({"id": "fill", "type": "fill", "bot": "hard"}))
        line.send(json.dumps({"id": "start", "type": "start"}))
        while state.get("room", {}).get("stage") != "over":
            message = json.loads(line.recv(60))
            assert message["type"] != "error", message
            state |= message.get("state", {})
            if (deal := state.get("deal")) and deal["legal"] and deal["step"] not in answered:
                answered.add(step := deal["step"])
                line.send(json.dumps({"id": str(step), "type": "move", "step": step, "moves": deal["legal"][:1]}))


def check_serve(windows: Windows) -> None:
    """The server heeds no wrong registry, outlasts a crowd, plays a match, stops in order, and keeps the match."""
    windows.run("reg", "add", r"HKCR\.js", "/v", "Content Type", "/d", "text/plain", "/f")
    with windows.started(windows.python, "-c", INTERRUPTIBLE, "serve", "--port", 0, "--pace", 0) as server:
        assert server.stdout is not None
        announced = server.stdout.readline()
        assert announced, windows.finish(server)
        url = announced.split()[-1]
        with httpx2.Client(base_url=url, trust_env=False, timeout=60, headers={"Connection": "close"}) as http:
            assert http.get("/static/main.js").headers["content-type"].startswith("text/javascript")
            assert "/static/games/skat.js" in http.get("/worker.js").text
            with ExitStack() as crowd:
                for _ in range(600):
                    caller = crowd.enter_context(socket.create_connection(("127.0.0.1", http.base_url.port)))
                    caller.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # it drops out
                caller.settimeout(60)
                assert caller.recv(1) == b""
            time.sleep(2)
            assert http.get("/").headers["content-type"].startswith("text/html")
            play_at_a_table(url, http)
        assert "Wrote 1 finished match" in windows.run(windows.tricklab, "serve", "--export", "meanwhile.jsonl")
        windows.interrupt(server, status=0)
    assert not list(windows.here.glob("tricklab-data/*-wal"))
    windows.run(windows.tricklab, "serve", "--export", "afterwards.jsonl")
    assert next(read_records(windows.here / "afterwards.jsonl")).is_over


def check_train(windows: Windows) -> None:
    """A run stops at Ctrl-C and goes on, its folder plays by its Windows path, and a sweep trains on processes."""
    small = "width = 32\ncritic_width = 32\nnum_envs = 64\nnum_steps = 48\nminibatch_size = 256\n"
    small += "evaluations = 1\nevaluation_deals = 20\n"
    (windows.here / "small.toml").write_text(small)
    command, log = ("train", "ascenseur", "--config", "small.toml", "--out", r"runs\mine"), "runs/mine/log.csv"

    def iterations() -> int:
        return (windows.here / log).read_text().count("\n") - 1 if (windows.here / log).exists() else 0

    with windows.started(windows.python, "-c", INTERRUPTIBLE, *command, "--minutes", 10) as training:
        wait_until(lambda: iterations() > 1 or training.poll() is not None, PATIENCE)
        windows.interrupt(training, INTERRUPTED)
    before = iterations()
    windows.run(windows.tricklab, *command, "--minutes", 0.1)
    assert iterations() > before > 1
    agent = as_on_windows(windows.here / "runs/mine") + ":temperature=1"
    result = windows.run(windows.tricklab, "tournament", "ascenseur", agent, "random", "--deals", 10, "--json")
    assert json.loads(result)["deals"] == 10
    (windows.here / "sweep.toml").write_text(f'game = "ascenseur"\ndeals = 300\nseeds = [1, 2]\n{small}')
    result = windows.run(windows.tricklab, "sweep", "sweep.toml", "--out", "swept", "--workers", 2, "--json")
    assert json.loads(result)["seeds"] == 2


CHECKS = {
    check.__name__.removeprefix("check_"): check
    for check in (
        check_sheet,
        check_files,
        check_workers,
        check_programs,
        check_play,
        check_tournament,
        check_own_agent,
        check_serve,
        check_train,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(CHECKS)}; by default all")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "windows", help="by default build/windows")
    asked = parser.parse_args()
    if unknown := [name for name in asked.checks if name not in CHECKS]:
        parser.error(f"there is no check {unknown[0]}; choose from {', '.join(CHECKS)}")
    if not shutil.which("micromamba"):
        parser.error("install micromamba first, which fetches Python for Windows")
    if subprocess.run([ROOT / "tools/provide.sh", "wine"], check=False).returncode:
        parser.error("install Wine and MinGW's binutils first: in Debian, wine, wine64 and binutils-mingw-w64-x86-64")
    windows, failures = Windows(asked.folder.resolve()), 0
    with windows.booted():
        windows.install()
        subprocess.run(["wine", "--version"], stderr=subprocess.DEVNULL, check=True)
        print(windows.run(windows.python, "-VV"), end="", flush=True)
        for name in asked.checks or CHECKS:
            windows.here = windows.folder / "Jörg's files" / name  # as a user's folder may be called
            shutil.rmtree(windows.here, ignore_errors=True)
            windows.here.mkdir(parents=True)
            began, verdict = time.monotonic(), "ok"
            try:
                CHECKS[name](windows)
            except Exception:
                traceback.print_exc()
                failures, verdict = failures + 1, "FAILED"
            print(f"{name}: {verdict} ({time.monotonic() - began:.0f} s)", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
