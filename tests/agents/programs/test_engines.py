"""Programs as players, and our agents as programs."""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, HANDS, ROOT
from tricklab.agents import Agent, AgentError
from tricklab.agents.adapters.engine import Engine
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat

TRICKLAB = Path(sys.executable).with_name("tricklab")
GREETING = {"format": "tricklab-engine", "version": 1, "game": "skat"}
FAULTY = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    if "format" in request:
        print(json.dumps({"format": "tricklab-engine", "version": 1}), flush=True)
        continue
    move = request["legal_moves"][0]
    if request["seed"].endswith("00") or request["seed"].endswith("01"):
        FAULT
    print(json.dumps({"move": move}), flush=True)
"""
FAULTS = {
    "sys.exit(3)": "ended with the status 3",
    "time.sleep(600)": "gave no answer within 1 seconds",
    "while True: print('x' * 999, end='')": "a line ran past 65,536 bytes",
    "sys.stdout.write((json.dumps({'move': move}) + chr(10)) * 99); sys.stdout.flush()": "after its answer",
    "print('thinking', flush=True); continue": "is no JSON object",
    "move = 'grand hand'": "illegal move 'grand hand'; legal moves",
}


def program(*words):
    return f"bot=exec:{shlex.join(map(str, words))}"


def faulty(folder, fault):
    (folder / "faulty bot.py").write_text(FAULTY.replace("FAULT", fault))
    return program(sys.executable, "-S", folder / "faulty bot.py")


def test_the_example_plays_both_games_and_passes_the_check(tmp_path):
    check = [TRICKLAB, "engine", "--check"]
    done = subprocess.run([*check, program(sys.executable, ROOT / "examples/bot.py")], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count(": ok")) == (0, 4)
    done = subprocess.run([*check, faulty(tmp_path, "sys.exit(3)")], capture_output=True, text=True)
    assert (done.returncode, "status 3" in done.stdout) == (1, True)


@pytest.mark.parametrize("agent", ["hard:worlds=2,adapt=false", "easy"])
@pytest.mark.parametrize(
    "game", [Skat(length=3, **EVERY_HOUSE_RULE), Ascenseur(players=7, **EVERY_VARIANT)], ids=range(2)
)
def test_through_the_engine_an_agent_plays_as_it_does_directly(agent, game):
    direct, piped = (
        tournament(game, [bot, "heuristic"], 5, workers=1)
        for bot in (f"bot={agent}", program(TRICKLAB, "engine", agent))
    )
    assert piped.games.equals(direct.games)
    assert piped.versions == direct.versions != {}


@pytest.mark.parametrize(("fault", "reason"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_fault_stops_the_run_or_is_forfeited(fault, reason, tmp_path, capsys):
    agents, options = [faulty(tmp_path, fault), "heuristic"], {"cards": 3, "timeout": 1, "workers": 1}
    with pytest.raises(AgentError, match=rf"agent bot failed in deal \d+, as seat \d with .*{reason}"):
        tournament(Ascenseur(), agents, 12, **options)
    result = tournament(Ascenseur(), agents, 12, on_fault="forfeit", **options)
    assert result.faults == {"bot": capsys.readouterr().err.count(reason)} != {"bot": 0}
    assert "bot forfeited" in str(result)


@pytest.mark.parametrize("size", [{"deals": 60}, {"matches": 6}])
def test_a_fault_never_pays(size, tmp_path):
    def leads(result):
        games = result.games
        return sum(games[f"score_{s}"] * (games[f"agent_{s}"] == "bot").map({True: 1, False: -1}) for s in range(4))

    game = Ascenseur(max_cards=4)
    sound = tournament(game, [faulty(tmp_path, "pass"), "heuristic"], **size)
    result = tournament(game, [faulty(tmp_path, "move = 7.5"), "heuristic"], on_fault="forfeit", **size)
    has_fault = result.games.filter(like="fault_").any(axis=1)
    assert has_fault.sum() > 3
    assert (leads(result) < leads(sound))[has_fault].all()
    assert (leads(result) == leads(sound))[~has_fault].all()


def test_an_id_stands_for_one_seat_of_one_playing_and_no_shell_is_used(tmp_path):
    log = tmp_path / "$HOME; requests"
    (tmp_path / "spy.py").write_text(
        FAULTY.replace("FAULT", "pass").replace("    move =", "    open(sys.argv[1], 'a').write(line)\n    move =")
    )
    tournament(Ascenseur(), [program(sys.executable, tmp_path / "spy.py", log), "random"], 3, cards=4, workers=1)
    by_id = {}
    for request in map(json.loads, log.read_text().splitlines()):
        by_id.setdefault(request["id"], []).append(request)
    assert len(by_id) == 3 * 4 * 2
    assert all([len(request["hand"]) for request in requests] == [4, 4, 3, 2, 1] for requests in by_id.values())


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("exec:", "needs a command"),
        ("exec:no-such-program", "cannot start"),
        ("exec:'x", "cannot read the command"),
        (program(sys.executable, "-c", "print(input()[:0] + '{}')"), "when it was greeted, expected the format"),
    ],
    ids=range(4),
)
def test_a_program_that_does_not_start(spec, message):
    with pytest.raises(InvalidInput, match=message):
        tournament(Skat(), [spec, "random"], 2, on_fault="forfeit")


def test_the_engine_answers_bad_lines_and_goes_on():
    class Counting(Agent):
        needs_memory, asked = True, 0

        def act(self, view, rng):
            self.asked += 1
            return view.legal_moves[self.asked]

    view = {"seat": 1, "cards": {"hand": HANDS[1]}, "moves": []}
    requests = [{"view": view}, GREETING | {"version": 2}, GREETING, {"id": "a", "view": view | {"seat": 0}}]
    requests += [{"id": "a", "view": view, "seed": 5}, *({"id": seat, "view": view} for seat in "aab")]
    lines = b"nonsense\n\n" + b"x" * 250_000 + b"\n" + "".join(f"{json.dumps(x)}\n" for x in requests).encode()
    answers = list(Engine(Counting()).answers(io.BytesIO(lines)))
    errors = [
        "not valid JSON",
        "at most 100,000",
        "must be a greeting",
        "upgrade",
        "",
        "no move to make",
        "hexadecimal",
    ]
    assert all(error in answer.get("error", "") for error, answer in zip(errors, answers, strict=False))
    assert [answer["move"] for answer in answers[7:]] == ["18", "20", "18"]
