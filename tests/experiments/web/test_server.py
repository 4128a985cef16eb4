"""The server as its pages and as apps meet it: over HTTP and WebSockets, in a process of its own."""

import json
import random
import re
import threading
import time
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from typer.testing import CliRunner
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support import EVERY_HOUSE_RULE, positions
from tricklab.agents.core.registry import training_spec_of
from tricklab.experiments import TableSession, advise, decisions, load_archive, review
from tricklab.experiments.benchmarks.web import bench_web
from tricklab.experiments.cli import app
from tricklab.experiments.web import pictures
from tricklab.simulator import Ascenseur, Skat, read_records, read_sheet
from tricklab.simulator.model.internals import deals_of
from web_support import Client, Server

BOTS = """
import time
from tricklab.agents import Agent

class Slow(Agent):
    def act(self, view, rng):
        time.sleep(600)

class Broken(Agent):
    def prepare(self, game):
        if game.name != "ascenseur":
            raise ValueError("see /home/operator/secret")

    def act(self, view, rng):
        raise RuntimeError("see /home/operator/secret")
"""
VIEW = Skat().view(1, "CJ SJ CA CT CK C9 SA ST H7 D7")
CARD = re.compile(r"\b[CSHD][2-9TJQKA]\b")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "own_bots.py").write_text(BOTS)
    agents = ("rules=heuristic", "slow=own_bots:Slow", "broken=own_bots:Broken")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        running = Server(folder / "data", *(f"--agent={agent}" for agent in agents))
    with running:
        yield running


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield stack.enter_context


def seated(server, keep, game, people):
    """A match that has begun, with so many people and bots in the other seats."""
    host = keep(server.open(game=game.name, rules=game.options, name="P0"))
    clients = [host, *(keep(Client(server, host.room)) for _ in range(people - 1))]
    for player, guest in enumerate(clients[1:], 1):
        guest.do("join", name=f"P{player}")
    host.do("fill", bot="rules")
    host.do("start")
    for client in clients:
        client.until(lambda state: state["deal"])
    return clients


def test_a_lobby_is_the_hosts_to_arrange_and_its_link_gives_nobody_anothers_seat(server, keep):
    host = keep(server.open(game="skat", name="Anna"))
    for preview in (server.http.get, server.http.head):
        assert preview(f"/r/{host.room}", headers={"User-Agent": "WhatsApp"}).status_code == 200
    assert (host.welcome["link"], host.welcome["needs"][:29]) == (
        f"{server.url}/r/{host.room}",
        "tricklab serve --host 0.0.0.0",
    )
    guest, third = keep(Client(server, host.room)), keep(Client(server, host.room))
    assert (guest.state["room"]["you"], guest.state["room"]["seats"][1:]) == (None, [None, None])
    refusals = [
        guest.ask("join", name=name)["code"] for name in (" anna ", "Medium 1", "", "\u200b", "a" * 25, "a\u202eb")
    ]
    assert refusals == ["name_taken"] * 2 + ["name"] * 4
    guest.do("join", name="<b>Ben</b>")
    for kind, words in {"start": {}, "fill": {"bot": "easy"}, "configure": {"game": "skat", "rules": {}}}.items():
        assert guest.ask(kind, **words)["code"] == "not_host"
    assert host.ask("start")["code"] == "free_seats"
    assert [host.ask("fill", bot=bot)["code"] for bot in ("net", "exec:id", "broken")] == ["bot"] * 3
    assert "did you mean kontra" in host.ask("configure", game="skat", rules={"contra": True})["error"]
    assert "at most 500 deals" in host.ask("configure", game="skat", rules={"length": 501})["error"]
    host.do("configure", game="ascenseur", rules={"players": 7})
    host.do("fill", player=2, bot="hard")
    third.do("join", name="Carl")
    host.do("configure", game="skat", rules={"players": 4})
    assert [seat["name"] for seat in host.state["room"]["seats"]] == ["Anna", "<b>Ben</b>", "hard 1", "Carl"]
    assert host.ask("fill", player=3, bot="easy")["values"] == {"name": "Carl"}  # from a page that shows it free
    assert guest.ask("take_over")["code"] == "not_host"
    late = keep(Client(server, host.room))
    assert late.ask("join", name="Dora")["code"] == "full"
    third.do("leave")
    host.do("fill", player=2, bot=None)
    for client, name in ((late, "Dora"), (third, "Carl")):
        client.do("join", name=name)
    assert host.ask("configure", game="skat", rules={})["code"] == "too_many_people"
    host.do("start")
    assert host.ask("configure", game="skat", rules={})["code"] == "started"
    assert keep(Client(server, host.room)).ask("move", step=1, moves=["pass"])["code"] == "not_seated"
    assert keep(Client(server, host.room, guest.token)).state["room"]["you"] == 1
    assert not any(host.token in json.dumps(message) for message in guest.received)
    assert not any(host.token.encode() in file.read_bytes() for file in server.folder.iterdir())


def test_a_host_who_leaves_a_lobby_hands_it_on(server, keep):
    host = keep(server.open(game="skat", name="Anna"))
    assert host.ask("leave")["type"] == "error"
    (guest := keep(Client(server, host.room))).do("join", name="Ben")
    host.do("leave")
    guest.do("fill", bot="easy")
    guest.do("start")
    assert server.stored_match(host.room).names == ("easy 1", "Ben", "easy 2")


def test_a_host_who_has_lost_their_seat_cannot_delete_the_match_of_the_next(server, keep):
    with server.open(game="skat", name="Anna") as host:
        (guest := keep(Client(server, host.room))).do("join", name="Ben")
    guest.until(lambda state: not state["room"]["seats"][0]["is_online"])
    guest.do("take_over")
    guest.do("fill", player=0, name="Anna", bot=None)
    guest.do("fill", bot="easy")
    guest.do("start")
    assert keep(Client(server, host.room, host.token)).ask("remove")["code"] == "not_host"


def test_a_move_that_is_sent_twice_counts_once_also_from_a_second_tab(server, keep):
    room, tokens = server.plant(Ascenseur(players=3).match(1))
    first, tab, second = (keep(Client(server, room, tokens[player])) for player in (0, 0, 1))
    assert second.ask("move", step=0, moves=["0"])["error"] == "B cannot move: it is not their turn"
    assert [client.ask("move", id="x", step=0, moves=["1"])["type"] for client in (first, first, tab)] == ["ack"] * 3
    assert tab.ask("move", step=0, moves=["0"])["code"] == "stale"
    assert tab.state["deal"] == first.state["deal"]
    assert server.stored_match(room).deal.moves == ["1"]


def test_a_bot_plays_for_an_absent_player_until_they_are_back(server, keep):
    host, guest, third = seated(server, keep, Ascenseur(players=3, max_cards=3), people=3)
    assert guest.ask("hand_over", player=2)["code"] == "not_host"
    for client in (guest, third):
        client.close()
    host.until(lambda state: not any(seat["is_online"] for seat in state["room"]["seats"][1:]))
    for player in (1, 2):
        host.do("hand_over", player=player)
    while (deal := host.turn())["number"] < 3:
        host.move(deal["legal"][0])
    back = keep(Client(server, host.room, guest.token))
    assert back.state["deal"]["played_for"] == [1, 2]
    back.do("take_back")
    host.move(deal["legal"][0])
    assert back.turn()["played_for"] == [2]
    assert [aid.kind for aid in server.stored_match(host.room).deals[0].aids] == ["play out"] * 2
    host.close()  # the guest then stands in for the host
    back.until(lambda state: state["room"]["leads"])
    back.do("hand_over", player=0)
    back.finish()
    assert len(back.state["sheet"]["rows"]) == 5


def test_hints_and_undo_are_for_one_person_among_bots_and_the_record_notes_them(server, keep):
    host, _ = seated(server, keep, Ascenseur(), people=2)
    assert "only against bots alone" in host.ask("hint")["error"]
    assert "only against bots alone" in host.ask("undo", step=1)["error"]
    alone = keep(server.open(game="ascenseur", rules={"order": "down"}, name="Anna", bots="easy"))
    before = alone.turn()
    alone.move(alone.do("hint")["best"][0])
    alone.turn()
    alone.do("undo", step=alone.state["deal"]["step"])
    assert alone.state["deal"] | {"step": 0} == before | {"step": 0}
    assert [aid.kind for aid in server.stored_match(alone.room).deal.aids] == ["hint", "undo"]


def test_a_slow_bot_holds_up_no_other_table_and_a_broken_one_gets_a_stand_in(server, keep):
    stuck = keep(server.open(game="skat", name="Anna", bots="slow"))
    other = keep(server.open(game="ascenseur", rules={"max_cards": 2}, name="Ben", bots="broken"))
    other.finish()
    assert keep(Client(server, stuck.room, stuck.token)).state == stuck.state
    assert (stuck.state["deal"]["calls"], len(other.state["sheet"]["rows"])) == ([], 3)
    assert {aid.kind for aid in server.stored_match(other.room).deals[0].aids} == {"play out"}
    assert "secret" not in json.dumps(other.received)


def test_finished_matches_are_ordinary_records(server, keep, tmp_path):
    anna = keep(server.open(game="skat", rules={"length": 2, "ramsch": True}, name="Anna", bots="rules"))
    path = f"/r/{anna.room}"
    assert [
        server.http.get(f"{path}/{part}").status_code
        for part in ("records/1", "matches/1/sheet", "matches/1/deals/1", "sheet.csv")
    ] == [404] * 4
    anna.finish()
    sheet, totals = anna.state["sheet"], anna.state["sheet"]["totals"]
    anna.do("rematch")
    replay = server.http.get(f"{path}/matches/1/deals/2").json()
    assert server.http.get(f"{path}/matches/1/sheet").json()["sheet"] == sheet
    assert server.http.get(f"{path}/matches/2/deals/1/review").status_code == 404
    assert (anna.state["sheet"]["rows"], server.http.get(f"{path}/records/2").status_code) == ([], 404)
    (file := tmp_path / "own.jsonl").write_text(server.http.get(f"{path}/records/1").text)
    (match,) = read_records(file)
    assert (match.totals, match.names) == (totals, ("Anna", "rules 1", "rules 2"))
    assert match.seed != server.stored_match(anna.room, 2).seed
    assert [move for _, move in replay["moves"]] == match.deals[1].moves
    assert set(review(file, player="Anna", worlds=64).player) == {"Anna"}
    words = [
        "serve",
        "--data",
        str(server.folder),
        "--export",
        str(everything := tmp_path / "all.jsonl"),
        "--game",
        "skat",
    ]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert file.read_text() in everything.read_text()
    assert set(load_archive(everything).ended) <= {"played", "passed"}
    assert "Anna" in next(iter(decisions(everything, player="Anna"))).players


def seen_by(deal, player):
    """The cards that a player knows of. A spectator may know those that all seats do."""
    views = [deal.view(seat) for seat in range(deal.game.seats)]
    known = [set(CARD.findall(f"{view.to_json()} {view.open_hands}")) for view in views]
    return known[deal.players.index(player)] if player in deal.players[: len(views)] else set.intersection(*known)


def random_game(seed):
    rng = np.random.default_rng(seed)
    if seed % 2:
        options = training_spec_of("ascenseur").random_rules(rng).options
        return Ascenseur(**options | {"max_cards": 3, "order": "up-down", "indian": seed % 4 == 1})
    options = EVERY_HOUSE_RULE if seed % 4 else training_spec_of("skat").random_rules(rng).options
    return Skat(**options | {"players": int(rng.integers(3, 7)), "length": 9})


@pytest.mark.parametrize("seed", range(8))
def test_no_seat_and_no_spectator_is_sent_a_hidden_card_or_the_seed(seed, server, keep):
    rng, match = random.Random(seed), random_game(seed).match(2**63 + seed)
    room, tokens = server.plant(match)
    clients = [keep(Client(server, room, token)) for token in (*tokens, None)]
    checked = step = 0
    while not match.is_over:
        deal, mover = match.deal, clients[match.player_to_move]
        legal = mover.until(lambda state, step=step: state["deal"]["step"] == step) and mover.turn()["legal"]
        assert legal == deal.legal_moves()
        move = rng.choice(legal[:2] if deal.phase == "bid" else legal[-5:] if rng.random() < 0.3 else legal)
        match.play(move)
        mover.move(move)
        step += 1
        for player, client in enumerate(clients):
            client.until(lambda state, step=step: state["deal"]["step"] == step)
            for message in client.received:
                told = message.get("state", {})
                shown = match.deals[told["deal"]["number"] - 1] if told.get("deal", {}).get("phase") == "over" else None
                public = {part: x for part, x in told.items() if part not in ("deal", "result") or shown is None}
                # A message may be of the position before this move, in which no more was known.
                cards = set(CARD.findall(json.dumps(message | {"state": public})))
                assert cards <= seen_by(deal, player) | (seen_by(deal.before(len(deal.moves)), player)), (
                    player,
                    message,
                )
                assert str(match.seed) not in json.dumps(message)
                checked += len(cards)
            client.received.clear()
    assert checked > 200


@pytest.mark.parametrize("seed", range(4))
def test_what_a_seat_is_sent_is_the_same_wherever_the_hidden_cards_lie(seed):
    game = random_game(seed)

    def sent(deal, player):
        deals_of(match := game.match(0)).append(deal)
        return pictures.deal_in_progress(TableSession(match, {}).snapshot(player), deal)

    for deal in (deal for deal in positions(game, seed, deals=4) if not deal.is_over):
        for seat in range(game.seats):
            other = deal.view(seat).sample(seed)
            assert sent(deal, deal.players[seat]) == sent(other, deal.players[seat])
            assert sent(deal, None) == sent(other, None)


def test_twenty_kills_at_random_moments_lose_no_acknowledged_move(tmp_path):
    rng, acknowledged, rooms = random.Random(0), [], []

    def play(server, room, token):
        with suppress(ConnectionClosed, OSError), Client(server, room, token) as client:
            assert client.state["room"]["you"] == 0
            while deal := client.turn():
                turn = (
                    len(deal["calls"])
                    + len(deal["trick"])
                    + len(deal["seats"]) * sum(x["tricks"] for x in deal["seats"])
                )
                client.move(deal["legal"][0])
                acknowledged.append((room, deal["number"], turn, deal["legal"][0]))

    with Server(tmp_path) as server:
        for game, rules in (("skat", {"length": 500}), ("ascenseur", {"order": [5] * 500})):
            with server.open(game=game, rules=rules, name="Anna", bots="easy") as client:
                rooms.append((client.room, client.token))
        for _ in range(20):
            before, threads = len(acknowledged), [threading.Thread(target=play, args=(server, *room)) for room in rooms]
            for thread in threads:
                thread.start()
            while len({room for room, *_ in acknowledged[before:]}) < len(rooms) and all(x.is_alive() for x in threads):
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.1))
            server.kill()
            for thread in threads:
                thread.join()
            assert len(acknowledged) > before
            server.start()
        stored = {room: deals_of(server.stored_match(room)) for room, _ in rooms}
    assert len({place[:3] for place in acknowledged}) == len(acknowledged)
    assert all(stored[room][number - 1].moves[turn] == move for room, number, turn, move in acknowledged)


def test_a_counter_is_corrected_followed_and_downloaded(server, keep, tmp_path):
    names, rules = ["=Anna()", "Ben, B.", "Chloé"], {"max_cards": 2, "miss_penalty": 1}
    host = keep(server.open("counters", game="ascenseur", names=names, rules=rules))
    follower = keep(Client(server, host.room))

    assert follower.enter(1)["code"] == "not_host"
    assert "forbidden" in host.enter(1, 0, 0)["error"]
    assert "add up to 2, not 1" in host.enter(1, 0, 1, [1, 1, 0])["error"]
    assert "beyond the last entry" in host.enter(1, at=1)["error"]
    host.enter(1, 0, 1, [1, 0, 0], 2)
    host.enter(1, at=1, count=1)
    assert follower.until(lambda state: state["counter"]["step"] == 2)["sheet"]["totals"] == [11, -1, -1]
    (file := tmp_path / "sheet.csv").write_bytes(server.http.get(f"/r/{host.room}/sheet.csv").content)
    sheet = read_sheet("ascenseur", file)
    assert (sheet.totals, sheet.next_entry.bets) == (dict(zip(names, [11, -1, -1], strict=True)), {"Ben, B.": 2})
    assert ",=Anna" not in file.read_text()


def test_the_api_gives_moves_and_advice(server):
    view = json.loads(VIEW.to_json())
    for agent in ("easy", "hard", "rules"):
        assert server.http.post("/api/v1/move", json={"agent": agent, "view": view, "seed": 1}).json() == {"move": "18"}
    as_curl_sends_it = {"content-type": "application/x-www-form-urlencoded"}
    advice = server.http.post(
        "/api/v1/advice", content=json.dumps({"view": view, "worlds": 64}), headers=as_curl_sends_it
    )
    assert advice.json() == json.loads(json.dumps(advise(VIEW, worlds=64).to_dict()))
    described = server.http.get("/openapi.json").json()
    assert set(described["paths"]) == {"/api/v1/move", "/api/v1/advice"}
    example = described["components"]["schemas"]["MoveRequest"]["properties"]["view"]["examples"][0]
    assert Skat().view_from_json(json.dumps(example)) == VIEW
    view = json.loads(Ascenseur().deal(seed=1).view(0).to_json())
    failed = server.http.post("/api/v1/move", json={"agent": "broken", "view": view})
    assert (failed.status_code, failed.json()["error"]) == (502, "broken has failed")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"agent": "heuristic"}, "unknown agent"),
        ({"agent": "own_bots:Slow"}, "unknown agent"),
        ({"agent": "exec:true"}, "unknown agent"),
        ({"agent": "hard:worlds=9999"}, "unknown agent"),
        ({"agent": 3}, "agent: Input should be a valid string"),
        ({"view": None}, "view: Input should be"),
        ({"veiw": 1}, "veiw: Extra inputs"),
        ({"view": {"seat": 0}}, "seat 0 has no move"),
        ({"view": {"game": "whist"}}, "unknown game"),
        ({"view": {"rules": {"self": 1}}}, "unknown Skat option"),
        ({"view": {"moves": ["19"]}}, "19"),
        ({"view": {"version": 9}}, "upgrade tricklab"),
        ("{", "not valid JSON"),
        ("[]", "the body"),
        ("", "the body"),
        ("[" * 30_000, "body"),
        (b"\xff\xfe\xfd", "body"),
        ('{"agent": "\\ud800", "view": {"format": "\\ud800"}}', "."),
        ('{"\\ud800": 1, "agent": "easy", "view": {}}', "."),
        (" " * 70_000, "larger than the limit of 65,536 bytes"),
    ],
    ids=range(20),
)
def test_a_bad_body_gets_a_4xx_that_names_the_cause(body, message, server):
    if isinstance(body, dict):
        view = json.loads(VIEW.to_json())
        body = json.dumps(
            {"agent": "easy", "view": view} | body | ({"view": view | body["view"]} if body.get("view") else {})
        )
    answer = server.http.post("/api/v1/move", content=body)
    assert 400 <= answer.status_code < 500
    assert re.search(message, answer.json()["error"])


def test_a_foreign_origin_is_refused_and_none_is_served(server, keep):
    room, body = keep(server.open(game="skat", name="Anna")).room, {"game": "skat", "name": "Anna"}
    assert server.http.post("/tables", json=body, headers={"Origin": server.url}).status_code == 200
    for origin in ("https://example.org", "null", "", "http://127.0.0.1:1", "http://[", f"{server.url}.example.org"):
        assert server.http.post("/tables", json=body, headers={"Origin": origin}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), server.socket(room, additional_headers={"Origin": origin}):
            pass
    renamed = {"Origin": "http://example.org:8000", "Host": "example.org:8000"}
    assert server.http.post("/tables", json=body, headers=renamed).status_code == 403


def test_bad_messages_get_an_error_and_leave_the_connection_open(server, keep):
    client = keep(server.open(game="skat", name="Anna"))
    for text in ("", "{", "[]", "[" * 5000, b"\xff", '{"id": 1}', '{"id": "a", "type": "move", "step": -1}'):
        client.socket.send(text)
        assert client.receive()["code"] == "invalid"
    client.do("ping")
    client.socket.send(" " * 70_000)
    with pytest.raises(ConnectionClosed, match="1009"):
        client.receive()
    assert keep(Client(server, "nowhere")).welcome["code"] == "not_found"


def test_the_command_refuses_what_it_cannot_serve(server, tmp_path):
    def complaint(*words):
        return str(CliRunner().invoke(app, ["serve", "--port", "0", "--data", str(tmp_path), *words]).exception)

    assert "cannot listen" in complaint("--port", str(server.port))
    assert "another process" in complaint("--data", str(server.folder))
    assert "must be like https://" in complaint("--url", "https://example.org/cards")
    assert "NAME=SPEC" in complaint("--agent", "heuristic")
    assert "unknown agent" in complaint("--agent", "mine=nobody")
    assert "holds no tables" in complaint("--data", str(tmp_path / "none"), "--export", "all.jsonl")


def test_the_benchmark_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {row["name"]: row["value"] for row in bench_web(0.02)}
    assert found["moves-acknowledged"] > 0
    assert found["megabytes-after-40-matches"] > 10
    assert not list(tmp_path.iterdir())
