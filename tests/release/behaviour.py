"""What a release does, seen through its public surface alone.

`python tests/release/behaviour.py FOLDER`, run with a release installed, records it. test_release.py holds today's code
to each such folder. Neither a folder nor the way in which it is observed may change afterwards.
"""

import dataclasses
import hashlib
import importlib
import inspect
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import typer.main

from tricklab import agents
from tricklab.envs import SelfPlay
from tricklab.experiments import calibrate, run_experiment, tournament, train
from tricklab.experiments.cli import app
from tricklab.simulator import Ascenseur, Skat, read_records, write_records

MODULES = (
    *("simulator", "agents", "agents.solver", "envs", "envs.sb3", "envs.pettingzoo"),
    *("experiments", "experiments.studies"),
)
HOUSE_RULES = dict.fromkeys(
    """ramsch durchmarsch kontra bock bock_ramsch rum spitze schenken revolution saxon_spitze jack_matadors
    grand_ouvert_36 schneider_doubles free_announcements out_of_schneider_at_30 hand_not_doubled
    hand_no_overbid""".split(),  # noqa: SIM905
    True,
)
VARIANTS = {"deck": 32, "order": "down-up", "hook": "not-one-card", "per_trick": 2, "miss_penalty": 1}
VARIANTS |= {"no_trump_at_max": True, "no_trump_rounds": [2], "indian": True, "must_trump": True}
GAMES = {
    "skat": Skat(scoring="seeger", length=6),
    "skat-house": Skat(players=5, length=10, grand_base=20, **HOUSE_RULES),
    "ascenseur": Ascenseur(),
    "ascenseur-variants": Ascenseur(players=7, **VARIANTS),
}
ENV_IDS = [f"tricklab/{name}-v0" for name in ("Skat", "SkatBidding", "SkatPlay")]
ENV_IDS += [f"tricklab/{name}-v0" for name in ("Ascenseur", "AscenseurBetting", "AscenseurPlay")]
RUN_GAME = Ascenseur(max_cards=4)
RUN_SETTINGS = {"width": 16, "depth": 2, "critic_width": 8, "num_envs": 64, "num_steps": 32, "minibatch_size": 256}
RUN_SETTINGS |= {"gae_lambda": 0.7, "ent_coef": 0.03, "evaluations": 2, "evaluation_deals": 20}
EXPERIMENT = """format = "tricklab-experiment"
version = 1
game = "skat"
agents = ["random", "uniform"]
deals = 20
sweep.rules.kontra = [false, true]
"""


def plain(value):
    return json.loads(json.dumps(value))


def parameters(function):
    """Each one's name, how it can be passed, and its default."""
    return [
        [found.name, found.kind.name, None if found.default is found.empty else repr(found.default)]
        for found in inspect.signature(function).parameters.values()
    ]


def members(owner):
    """Its own and those of tricklab's classes above it, each with its parameters if it is a method."""
    ours = [base for base in owner.__mro__ if base.__module__.startswith("tricklab.")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    names |= {field.name for field in dataclasses.fields(owner)} if dataclasses.is_dataclass(owner) else set()
    found = {name: getattr(owner, name, None) for name in sorted(names)}
    return {name: parameters(value) if callable(value) else None for name, value in found.items()}


def surface():
    """The names in `__all__`, and those of the objects that they hand out."""
    things = {}
    for name in MODULES:
        module = importlib.import_module(f"tricklab.{name}")
        things |= {f"{name}.{public}": getattr(module, public) for public in module.__all__}
    for game in (Skat(), Ascenseur()):
        deal = game.deal(seed=0)
        things |= {f"a {game.name} deal": type(deal), f"a {game.name} view": type(deal.view(0))}
    things["what a batch waits for"] = type(Skat().batch(1, 0).waiting())
    # Users get these from a game or a function, and never call them.
    handed_out = ("Deal", "View", "Match", "DealBatch", "ViewBatch", "ScoreSheet", "Game", "ReplayedGame")
    handed_out += ("Advice", "TournamentResult")
    found = {}
    for name, thing in things.items():
        found[name] = None
        if inspect.isfunction(thing):
            found[name] = parameters(thing)
        elif inspect.isclass(thing):
            found |= {f"{name}.{member}": signature for member, signature in members(thing).items()}
            if "." in name and thing.__name__ not in handed_out and not issubclass(thing, Exception):
                found[name] = parameters(thing.__init__ if inspect.isfunction(thing.__init__) else thing)
    return found


def flags():
    """By command: each argument in its order, and each option with its default."""
    return {
        verb: {
            "arguments": [given.name for given in command.params if given.param_type_name == "argument"],
            "options": {
                flag: given.default
                for given in command.params
                if given.param_type_name == "option"
                for flag in given.opts
            },
        }
        for verb, command in typer.main.get_command(app).commands.items()
    }


def deals():
    found = {}
    for name, game in GAMES.items():
        lone = [game.deal(seed=seed) for seed in (0, 1, 2**64 - 1)]
        batches = [*game.batch([0, 5, 10**9], seed=7), *game.match_batch(2, seed=7), game.match(7).deal]
        found[name] = [" | ".join(" ".join(hand) for hand in deal.hands) for deal in (*lone, *batches)]
    return found


def scores(result):
    return result.games[[f"score_{seat}" for seat in range(result.game.players)]].to_numpy().tolist()


def tournaments():
    found = {}
    for name, game in GAMES.items():
        for length in ({"deals": 40}, {"matches": 2}):
            result = tournament(game, ["random", "uniform"], seed=3, progress=False, **length)
            pair = result.to_dict()["pairs"][0]
            found[f"{name} {length}"] = {"lead": round(pair["diff"], 6), "scores": digest(scores(result))}
    return found


def digest(*arrays):
    parts = (np.asarray(array, np.float64).round(6) + 0.0 for array in arrays)
    return hashlib.sha256(b"".join(str(part.shape).encode() + part.tobytes() for part in parts)).hexdigest()[:16]


def _some_actions(masks, rng):
    """Mostly among the first legal ones, so that auctions end."""
    return [rng.choice(np.flatnonzero(mask)[: 3 if rng.random() < 0.7 else None].tolist()) for mask in masks]


def _single_steps(env):
    rng, (observation, info), steps = random.Random(0), env.reset(seed=11), []
    for _ in range(300):
        steps += [observation, info["action_mask"]]
        observation, reward, has_ended, _, info = env.step(*_some_actions([info["action_mask"]], rng))
        steps += [observation, reward, has_ended, info["score"], info["seat"]]
        if has_ended:
            observation, info = env.reset()
    return digest(*steps)


def _vector_steps(env):
    rng, (observations, info), steps = random.Random(0), env.reset(seed=11), []
    for _ in range(60):
        steps += [observations, info["action_mask"]]
        observations, rewards, ended, _, info = env.step(np.array(_some_actions(info["action_mask"], rng)))
        steps += [rewards, ended, info["score"], info["final_obs"][ended] if "final_obs" in info else 0]
    return digest(*steps)


def _self_play_steps(batch):
    rng, step, steps = random.Random(0), batch.reset(seed=11), []
    for _ in range(200):
        steps += [*step[:5], batch.hidden_cards()]
        step = batch.step(np.array(_some_actions(step.masks, rng)))
    return digest(*steps)


def environments():
    """Digests of observations, masks and rewards. The other seats are `random`, since a heuristic may improve."""
    found = {}
    for encoding in ("full", "compact"):
        for env_id in ENV_IDS:
            options = {"observation": encoding, "opponents": "random"}
            options |= {"helper": "random"} if "Skat-" not in env_id and "Ascenseur-" not in env_id else {}
            found[f"{env_id} {encoding}"] = _single_steps(gymnasium.make(env_id, **options))
            for mode in ("NextStep", "SameStep"):
                env = gymnasium.make_vec(env_id, 4, autoreset_mode=mode, **options)
                found[f"{env_id} {encoding} {mode}"] = _vector_steps(env)
        for name, game in GAMES.items():
            options = {"observation": encoding, "episode": "match", "reward": "score"}
            env = gymnasium.make(f"tricklab/{type(game).__name__}-v0", opponents="random", **options, **game.options)
            found[f"{name} {encoding} match"] = _single_steps(env)
            found[f"{name} {encoding} self-play"] = _self_play_steps(SelfPlay(game, 8, **options))
            layout = game.observation_layout(encoding)
            found[f"{name} {encoding} layout"] = {part: [at.start, at.stop] for part, at in layout.items()}
    return found | {f"{name} moves": list(GAMES[name].move_words) for name in ("skat", "ascenseur")}


OBSERVED = (surface, flags, deals, tournaments, environments)


def played_by(agent, match, moves=10**9):
    rng = np.random.default_rng(0)
    while not match.is_over and (moves := moves - 1) >= 0:
        match.play(agent.act(match.view(match.player_to_move), rng))
    return match


def told(item):
    """What a stored deal or match holds, in words."""
    if hasattr(item, "totals"):
        return {"names": list(item.names), "totals": item.totals, "deals": [told(x) for x in (*item.deals, item.deal)]}
    return {"hands": item.hands, "history": item.history, "scores": item.scores, "rules": item.game.options}


def seen(view):
    return {"hand": view.hand, "history": view.history, "legal": view.legal_moves, "rest": digest(view.observation())}


def engine_answers(requests):
    command = [sys.executable, "-c", "from tricklab.experiments.cli import main; main()", "engine", "random"]
    done = subprocess.run(command, input=requests, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def without_timings(result):
    found = plain(result.to_dict())
    for row in found["ratings"]:
        del row["ms_per_move"]
    return found


def _store_games(folder):
    items, views, requests = [], {}, []
    for name, game in GAMES.items():
        agent = agents.load_agent("random", game)
        whole, begun = played_by(agent, game.match(1)), played_by(agent, game.match(2), 75)
        items += [whole, begun, whole.deals[1]]
        view = begun.view(begun.player_to_move)
        views[name] = {"json": view.to_json(), "seen": seen(view)}
        requests += [{"format": "tricklab-engine", "version": 1, "game": game.name, "rules": game.options}]
        requests += [{"id": name, "seed": "00c4e1b2d39a7f05", "view": json.loads(view.to_json())}]
    write_records(folder / "records.jsonl", items)
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    (folder / "requests.jsonl").write_text(lines)
    records = [told(item) for item in read_records(folder / "records.jsonl")]
    return {"records": records, "views": views, "answers": engine_answers(lines)}


def _store_results(folder):
    result = tournament(GAMES["skat"], ["random", "uniform"], 24, 5, out=folder / "tournament", progress=False)
    (folder / "experiment.toml").write_text(EXPERIMENT)
    experiment = [scores(found) for found in run_experiment(folder / "experiment.toml", progress=False)]
    columns = list(result.games.columns)
    return {"result": without_timings(result), "columns": columns, "scores": scores(result), "experiment": experiment}


def _store_networks(folder):
    """The bots that the release shipped, with matches of their own play, and a small run with its levels."""
    for name in ("skat", "ascenseur"):
        (weights,) = Path(agents.__file__).parent.glob(f"**/{name}/weights.safetensors")
        shutil.copytree(weights.parent, folder / name, ignore=shutil.ignore_patterns("*@*"))
        games = [game for game in GAMES.values() if game.name == name]
        bot = agents.Learned(folder / name)
        matches = [played_by(bot, game.match(seed)) for game in games for seed in range(12 if name == "skat" else 4)]
        write_records(folder / name / "games.jsonl.gz", matches)
    train(RUN_GAME, folder / "run", deals=3000, seed=1, workers=1, progress=False, **RUN_SETTINGS)
    leads = [
        tournament(RUN_GAME, [agents.Learned(folder / "run", blur=blur), "random"], 200).pairs["diff"][0]
        for blur in (0, 1)
    ]
    easy, medium = np.interp([0.6, 0.3], [0, 1], leads)
    levels = calibrate(folder / "run", easy=easy, medium=medium, rival="random", deals=200, worlds=4, progress=False)
    shutil.rmtree(folder / "run" / "tensorboard")
    return {"levels": levels}


def record(folder):
    folder.mkdir()
    found = {observe.__name__: observe() for observe in OBSERVED}
    found["stored"] = _store_games(folder) | _store_results(folder) | _store_networks(folder)
    for lock in folder.glob("*/.lock"):
        lock.unlink()
    for name, parts in found.items():
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in parts.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
