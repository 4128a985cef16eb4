"""The six Gymnasium environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from support import ENV_IDS, EVERY_HOUSE_RULE, EVERY_VARIANT, HANDS, SKAT, episode, make_env
from tricklab.agents import Agent, AgentError
from tricklab.agents.heuristic.agents import Heuristic
from tricklab.simulator import IllegalMove, InvalidInput
from tricklab.simulator.model.internals import spec_of

OPTIONS = {
    "Skat": [{}, {"observation": "compact", **EVERY_HOUSE_RULE}, {"players": 5, "episode": "match", "length": 4}],
    "Asce": [{}, {"observation": "compact", "players": 7, **EVERY_VARIANT}, {"episode": "match", "max_cards": 3}],
}
CASES = [(name, options) for name in ENV_IDS for options in OPTIONS[name[:4]]]
every_case = pytest.mark.parametrize(("name", "options"), CASES, ids=[f"{n}-{i % 3}" for i, (n, _) in enumerate(CASES)])


@every_case
def test_gymnasiums_checker_has_no_complaint(name, options):
    for seed in range(12):
        env = make_env(name, **options).unwrapped
        env.action_space.seed(seed)
        check_env(env, skip_render_check=seed > 0)


@every_case
def test_the_same_seed_gives_the_same_episodes(name, options):
    first, second = make_env(name, opponents="random", **options), make_env(name, opponents="random", **options)
    episode(second, 9)
    played = [episode(first, 1), episode(first, None)]
    assert played == [episode(second, 1), episode(second, None)]
    assert played[0] != played[1] != episode(second, 2)


@pytest.mark.parametrize("name", ENV_IDS)
def test_the_spaces_are_the_same_whatever_the_rules(name):
    envs = [make_env(name, **options | {"observation": "full"}) for options in OPTIONS[name[:4]]]
    assert all((e.observation_space, e.action_space) == (envs[0].observation_space, envs[0].action_space) for e in envs)


@every_case
def test_the_learner_sees_its_view_and_makes_its_kind_of_decision(name, options):
    env, rng, phases = make_env(name, **options).unwrapped, np.random.default_rng(0), set()
    for seed in range(15):
        (observation, info), has_ended = env.reset(seed=seed), False
        while not has_ended:
            view, actions = env.view, env.legal_actions()
            phases.add(view.phase)
            assert view.seat == view.seat_to_move == info["seat"]
            assert np.array_equal(observation, view.observation(options.get("observation", "full")))
            assert list(actions) == view.legal_moves
            assert sorted(actions.values()) == info["action_mask"].nonzero()[0].tolist()
            assert np.array_equal(env.action_masks(), info["action_mask"])
            word = rng.choice(list(actions)[:3])
            observation, _, has_ended, _, info = env.step(actions[word])
            assert not info["illegal_action"]
            if env.view is not None and env.view.deal_number == view.deal_number:
                assert env.view.history[len(view.history)] == (view.seat, word)
    assert ("play" in phases) == ("Bidding" not in name and "Betting" not in name)
    assert (phases != {"play"}) == ("Play" not in name)


def test_the_types_are_plain_and_the_arrays_are_the_callers():
    env = make_env("Skat-v0")
    observation, info = env.reset(seed=1)
    kept = observation.copy(), info["action_mask"].copy()
    assert info["action_mask"].dtype == np.int8
    _, reward, has_ended, was_cut, _ = env.step(env.action_space.sample(info["action_mask"]))
    assert (type(reward), type(has_ended), type(was_cut)) == (float, bool, bool)
    assert np.array_equal(kept[0], observation)
    assert np.array_equal(kept[1], info["action_mask"])


@pytest.mark.parametrize("seat", range(3))
def test_each_kind_of_reward(seat):
    deals = []

    def keep(deal, seat):
        deals.append(deal)
        return deal.tricks[seat]

    for seed in range(20):
        found = {
            reward: episode(make_env("SkatPlay-v0", seat=seat, reward=reward), seed)[-1][1]
            for reward in ("lead", "score", "win", keep)
        }
        deal = deals[-1]
        own, has_won = deal.scores[seat], (deal.scores[deal.declarer] > 0) == (seat == deal.declarer)
        lead = own - (sum(deal.scores) - own) / 2
        assert found == {"lead": lead, "score": own, "win": 1 if has_won else -1, keep: deal.tricks[seat]}


def test_a_match_pays_every_deal_also_those_that_the_learner_sits_out():
    env = make_env("Skat-v0", players=4, episode="match", length=8, scoring="seeger", reward="score")
    for seed in range(20):
        steps = episode(env, seed)
        assert sum(reward for _, reward, _ in steps) == steps[-1][2]
    env = make_env("Ascenseur-v0", episode="match", max_cards=2, reward="win")
    assert {sum(reward for _, reward, _ in episode(env, seed)) for seed in range(30)} == {1, -1}


def test_filters():
    for role, kind, kinds in (("declarer", "grand", {"grand"}), ("defender", ["null", "hearts"], {"null", "hearts"})):
        env, found = make_env("SkatPlay-v0", role=role, kind=kind).unwrapped, set()
        for seed in range(60):
            env.reset(seed=seed)
            assert (env.view.declarer == env.view.seat) == (role == "declarer")
            found.add(env.view.kind)
        assert found == kinds


def test_the_seat_is_fixed_or_drawn():
    assert {make_env("Ascenseur-v0").reset(seed=seed)[1]["seat"] for seed in range(40)} == {0, 1, 2, 3}
    assert {make_env("Ascenseur-v0", seat=2).reset(seed=seed)[1]["seat"] for seed in range(9)} == {2}


def test_given_cards_hold_for_one_episode():
    env = make_env("SkatPlay-v0").unwrapped
    env.reset(seed=1, options={"hands": HANDS, "skat": SKAT, "moves": "pass pass 18 clubs hand", "seat": 0})
    assert (set(env.view.hand), env.view.declaration) == (set(HANDS[0].split()), "clubs hand")
    env.reset()
    assert set(env.view.hand) != set(HANDS[env.view.seat].split())
    env = make_env("AscenseurBetting-v0", players=3, seat=1).unwrapped
    env.reset(options={"hands": ["CA", "H2", "C3"], "turned": "H9"})
    assert env.step(env.legal_actions()["1"])[4]["score"] == 11


def test_opponents_are_listed_from_the_left_and_may_be_anyones():
    class Spy(Agent):
        def __init__(self):
            self.seats = set()

        def act(self, view, rng):
            self.seats.add(view.seat)
            return view.legal_moves[0]

    left, right, helper = Spy(), Spy(), Spy()
    episode(make_env("AscenseurBetting-v0", seat=3, opponents=[left, "mc:worlds=2", right], helper=helper), 1)
    assert (left.seats, right.seats, helper.seats) == ({0}, {2}, {3})

    class Slow(Heuristic):
        pass

    assert episode(make_env("Skat-v0", opponents=Slow()), 4) == episode(make_env("Skat-v0"), 4)


def test_an_opponent_that_fails_is_named_and_the_episode_is_void():
    class Cheat(Agent):
        def act(self, view, rng):
            return "CA"

    env = make_env("Ascenseur-v0", seat=0, opponents=Cheat()).unwrapped
    _, info = env.reset(seed=1)
    with pytest.raises(AgentError, match="agent Cheat made an illegal move"):
        env.step(info["action_mask"].argmax())
    with pytest.raises(ResetNeeded):
        env.step(0)


@every_case
@pytest.mark.parametrize("reward", ["lead", "score", "win"])
def test_an_illegal_action_ends_the_episode_and_never_pays(name, options, reward):
    env = make_env(name, opponents="uniform", reward=reward, **options).unwrapped
    _, info = env.reset(seed=1)
    _, penalty, has_ended, _, info = env.step(info["action_mask"].argmin())
    assert (penalty, has_ended, info["illegal_action"]) == (env.illegal_reward, True, True)
    with pytest.raises(ResetNeeded):
        env.step(0)
    assert min(sum(reward for _, reward, _ in episode(env, seed)) for seed in range(60)) > penalty


def test_the_strict_form_raises_and_goes_on():
    env = make_env("Skat-v0", on_illegal="raise", seat=1)
    env.reset(seed=1)
    with pytest.raises(IllegalMove, match="action 0 is masked: D7 is not legal for middlehand"):
        env.step(0)
    for action in (-1, 317, 10**30, 1.5, "pass"):
        with pytest.raises(InvalidInput, match="an action is a whole number"):
            env.step(action)
    assert not env.step(env.unwrapped.legal_actions()["pass"])[4]["illegal_action"]


def test_forced_moves_can_be_skipped():
    env = make_env("AscenseurPlay-v0", skip_forced=True).unwrapped
    for seed in range(30):
        (_, info), has_ended = env.reset(seed=seed), False
        while not has_ended:
            assert info["action_mask"].sum() > 1
            _, _, has_ended, _, info = env.step(info["action_mask"].argmax())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Skat-v0", {"kontre": True}, "did you mean kontra"),
        ("Skat-v0", {"oponents": "random"}, "did you mean opponents"),
        ("Skat-v0", {"opponents": ["random"] * 3}, "one agent, or 2"),
        ("Skat-v0", {"seat": 3}, "from 0 to 2"),
        ("Skat-v0", {"reward": "points"}, "choose from lead, score, win"),
        ("Skat-v0", {"observation": "tiny"}, "choose from full, compact"),
        ("Skat-v0", {"helper": "mc"}, "nothing to do"),
        ("SkatBidding-v0", {"role": "declarer"}, "can only filter"),
        ("SkatPlay-v0", {"kind": "ramsch"}, "unknown kind"),
        ("SkatPlay-v0", {"kind": "ramsch", "role": "declarer", "ramsch": True}, "no deal fits"),
        ("Ascenseur-v0", {"cards": 14}, "from 1 to 13"),
        ("Ascenseur-v0", {"cards": 3, "episode": "match"}, "can't be fixed"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(InvalidInput, match=message):
        make_env(name, **options)


def test_bad_resets():
    env = make_env("SkatPlay-v0").unwrapped
    for options, message in (
        ({"hand": HANDS}, "did you mean hands"),
        ({"moves": "18"}, "together with hands"),
        ({"hands": HANDS, "moves": "pass pass pass"}, "never had a decision"),
    ):
        with pytest.raises(InvalidInput, match=message):
            env.reset(options=options)


@every_case
def test_rendering_shows_the_learners_cards_and_no_others(name, options):
    env = make_env(name, render_mode="ansi", **options)
    env.reset(seed=2)
    view, words = env.unwrapped.view, env.render().replace(",", " ").replace("(", " ").split()
    known = {*view.hand, *view.moves, *(card for hand in view.open_hands.values() for card in hand)}
    shown = {word for word in words if word in spec_of(view.game).deck.names} - {getattr(view, "turned", None)}
    assert set(view.hand) <= shown <= known


def test_the_picture_follows_the_deal(capsys):
    env = gymnasium.make("tricklab/AscenseurPlay-v0", render_mode="rgb_array", cards=5)
    _, info = env.reset(seed=1)
    before = env.render()
    env.step(info["action_mask"].argmax())
    assert (before.shape, before.dtype) == ((640, 960, 3), np.uint8)
    assert not np.array_equal(before, env.render())
    make_env("Skat-v0", render_mode="human").reset(seed=1)
    assert "(you)" in capsys.readouterr().out
