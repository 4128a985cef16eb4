"""The stored files that releases from d9b7018 on have, beside those of behaviour.py, and the examples of their manual.

`python tests/release/later_formats.py FOLDER CHECKOUT`, run with a release installed and after behaviour.py, adds them
to its folder. CHECKOUT is that release's source, whose `tests` must be on the import path.
"""

import json
import re
import shutil
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from own_models import Plain
from tricklab.agents import export_onnx, load_agent
from tricklab.experiments import TableSession, tournament, train
from tricklab.simulator import Ascenseur, ScoreKeeper, Skat, read_records, write_records
from web_support import Server

OWN_RUN = {"model": Plain, "num_envs": 32, "num_steps": 16, "evaluations": 1, "evaluation_deals": 2, "progress": False}
JUMP_RUN = {"width": 16, "depth": 2, "critic_width": 8, "num_envs": 64, "num_steps": 32, "minibatch_size": 256}
JUMP_RUN |= {"odd_share": 0.3, "evaluations": 1, "evaluation_deals": 2, "workers": 1, "progress": False}
BOTS = ["medium", "net", "heuristic"]


def moves_of(name, game):
    views = [game.deal(seed=seed).view(game.deal(seed=seed).seat_to_move) for seed in range(100)]
    return load_agent(str(name), game).act_batch(views, range(100))


def aids_in(file):
    return [[list(aid) for aid in deal.aids] for match in read_records(file) for deal in match.deals]


def _store_aids(folder):
    game = Ascenseur(players=3, order=[3, 2])
    session = TableSession(game.match(1), {player: load_agent("heuristic", game) for player in (1, 2)})
    session.play(0, [session.hint(0).best])
    session.undo(0)
    while not session.match.is_over:
        session.play_out(0) if session.waits_for == 0 else session.advance()
    write_records(folder / "aids.jsonl.gz", session.match)
    return aids_in(folder / "aids.jsonl.gz")


def _store_networks(folder):
    train(Ascenseur(max_cards=2), folder / "own-run", deals=200, workers=1, **OWN_RUN)
    train(Skat(), folder / "jump-run", deals=1500, **JUMP_RUN)
    export_onnx(str(folder / "jump-run"), folder / "exported.onnx")
    for run in ("own-run", "jump-run"):
        shutil.rmtree(folder / run / "tensorboard")
    games = {"own-run": Ascenseur(), "jump-run": Skat(), "exported.onnx": Skat()}
    return {name: moves_of(folder / name, game) for name, game in games.items()}


def _store_sheets(folder):
    skat = ScoreKeeper("skat", ["=Ida", "Jörg", "Uwe"], scoring="seeger", kontra=True)
    skat.enter({"player": "Jörg", "game": "clubs", "matadors": 2, "result": 36})  # also the value of that game
    ascenseur = ScoreKeeper("ascenseur", ["Anaïs", "Bo", "Cy"], order="down", max_cards=3, miss_penalty=2)
    ascenseur.replace([1, 1, 0, {"Bo": 2, "Anaïs": 1}, 2])
    for game, keeper in (("skat", skat), ("ascenseur", ascenseur)):
        keeper.to_csv(folder / f"{game}.csv")
    return {"skat": skat.sheet.to_dict(), "ascenseur": ascenseur.sheet.to_dict()}


def _store_server(folder):
    """A finished match, one in progress, a lobby and a counter of each game, with what their hosts were shown."""
    with tempfile.TemporaryDirectory() as data, Server(Path(data)) as server:
        finished = server.open(game="skat", rules={"length": 2}, name="Anna", bots="easy")
        finished.finish()
        begun = server.open(game="ascenseur", rules={"order": "down"}, name="Ben", bots="medium")
        begun.move(begun.turn()["legal"][0])
        begun.turn()
        clients = [finished, begun, server.open(game="skat", name="Carl")]
        for game, entries in (
            ("ascenseur", [1, 0, 1, [1, 0, 0], 2]),
            ("skat", [{"player": "Bo", "game": "hearts", "matadors": -1, "result": "won"}, "passed"]),
        ):
            clients.append(server.open("counters", game=game, names=["Anaïs", "Bo", "Cy"]))
            clients[-1].do("enter", step=0, changes=[{"at": 0, "entries": entries}])
        found = {client.room: {"token": client.token, "state": client.state} for client in clients}
        found[finished.room]["record"] = server.http.get(f"/r/{finished.room}/records/1").text
        for client in clients:
            client.close()
        server.process.send_signal(signal.SIGINT)
        server.process.wait()
        (folder / "server").mkdir()
        with closing(sqlite3.connect(Path(data, "tables.sqlite"))) as database:
            database.execute("VACUUM INTO ?", (str(folder / "server/tables.sqlite"),))
    return found


def _examples(checkout):
    pages = [checkout / "README.md", *sorted(checkout.glob("docs/**/*.md"))]
    found = {page.name: re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M) for page in pages}
    return {name: blocks for name, blocks in found.items() if blocks}


def record(folder, checkout):
    tournament(Skat(), BOTS, 20, 5, out=folder / "bots-tournament", progress=False)
    found = {"aids": _store_aids(folder), "networks": _store_networks(folder), "sheets": _store_sheets(folder)}
    for name, parts in {"later": found | {"rooms": _store_server(folder)}, "manual": _examples(checkout)}.items():
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in parts.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for lock in folder.glob("*/.lock"):
        lock.unlink()


if __name__ == "__main__":
    record(*map(Path, sys.argv[1:]))
