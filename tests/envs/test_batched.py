"""The vector environments and the self-play batch."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from support import ENV_IDS, EVERY_HOUSE_RULE, EVERY_VARIANT, HANDS, SKAT, random_actions
from tricklab.agents import AgentError, PolicyAgent, load_agent
from tricklab.envs import SelfPlay
from tricklab.simulator import Ascenseur, IllegalMove, InvalidInput, Skat
from tricklab.simulator.model.internals import narrator_of
from tricklab.simulator.model.position import player_scores

GAMES = [Skat(), Skat(players=5, length=6, **EVERY_HOUSE_RULE), Ascenseur(), Ascenseur(players=7, **EVERY_VARIANT)]


def assert_same_info(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in theirs if not key.startswith("_")):
        rows = theirs[f"_{key}"]
        assert np.array_equal(ours[f"_{key}"], rows)
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        else:
            assert np.array_equal(np.stack(ours[key][rows]), np.stack(theirs[key][rows]))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", ENV_IDS)
@pytest.mark.parametrize("options", [{}, {"opponents": "mc:worlds=1", "episode": "match", "observation": "compact"}])
def test_the_vector_form_agrees_with_single_ones(name, mode, options):
    options = options | ({"length": 2} if name.startswith("Skat") else {"max_cards": 3})
    ours = gymnasium.make_vec(f"tricklab/{name}", 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(f"tricklab/{name}", 5, "sync", {"autoreset_mode": mode}, **options)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    rng, endings, (_, info) = np.random.default_rng(0), 0, ours.reset(seed=3)
    theirs.reset(seed=3)
    for _ in range(60):
        actions = random_actions(info["action_mask"] | (rng.random((5, 1)) < 0.02), rng)
        (*found, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        assert all(np.array_equal(a, b) and a.dtype == b.dtype for a, b in zip(found, expected, strict=True))
        assert_same_info(info, expected_info)
        assert np.array_equal(ours.action_masks(), info["action_mask"])
        endings += found[2].sum()
        if mode is AutoresetMode.DISABLED and found[2].any():
            with pytest.raises(ResetNeeded):
                ours.step(actions)
            observations, info = ours.reset(options={"reset_mask": found[2]})
            assert np.array_equal(observations, theirs.reset(options={"reset_mask": found[2]})[0])
    assert endings >= 5


def test_opponents_are_asked_for_many_tables_at_once():
    sizes = []

    def first_legal(observations, masks):
        sizes.append(len(masks))
        return masks.argmax(axis=1)

    gymnasium.make_vec("tricklab/Ascenseur-v0", 500, seat=2, opponents=PolicyAgent(first_legal)).reset(seed=1)
    assert sizes == [500, 500]


@pytest.mark.parametrize("game", GAMES, ids=range(len(GAMES)))
@pytest.mark.parametrize("episode", ["deal", "match"])
def test_in_self_play_each_player_gets_their_own_reward(game, episode):
    deals = []
    batches = [
        SelfPlay(game, 1, episode=episode, reward=reward)
        for reward in ("score", "lead", lambda deal, seat: seat == 0 and not deals.append(deal))
    ]
    for batch in batches:
        step = batch.reset(seed=1)
    paid = np.zeros((3, game.players))
    while len(deals) < 30:
        assert step.players[0] == batch.views()[0].players[batch.views()[0].seat]
        before, actions = len(deals), batch.actions_of("random")
        steps = [batch.step(actions) for batch in batches]
        step, paid = steps[0], np.concatenate([step.rewards for step in steps])
        scores = sum((np.array(player_scores(deal)) for deal in deals[before:]), np.zeros(game.players))
        assert np.array_equal(paid[0], scores)
        assert np.allclose(paid[1], scores - (scores.sum() - scores) / (game.players - 1))
        assert step.ended[0] == (len(deals) > before and deals[-1].deals_left == 0)


@pytest.mark.parametrize("game", GAMES, ids=range(len(GAMES)))
@pytest.mark.parametrize("observation", ["full", "compact", "extended"])
def test_self_play_shows_the_movers_view_and_on_request_the_hidden_cards(game, observation):
    batch = SelfPlay(game, 50, observation=observation, episode="match")
    step, hand = batch.reset(seed=1), game.observation_layout(observation)["hand"]
    for _ in range(80):
        views, cards = batch.views(), batch.hidden_cards()
        assert np.array_equal(step.observations, views.observations(observation))
        assert batch.observation_space.contains(step.observations[0])
        assert cards.sum(axis=1).max() == 1
        for row in range(5):
            view = views[row]
            assert np.array_equal(cards[row, 0], step.observations[row, hand]) or not view.hand
            held = [
                narrator_of(view.game).about_seat(view, (view.seat + steps) % game.seats)[0]
                for steps in range(game.seats)
            ]
            assert cards[row, : game.seats].sum(axis=1).tolist() == held or view.phase == "pool"
        step = batch.step(batch.actions_of("random"))


def test_an_agents_actions_are_its_moves():
    batch, agent = SelfPlay("skat", 20), load_agent("heuristic", Skat())
    batch.reset(seed=1)
    for _ in range(30):
        rows = np.array([3, 1, 7])
        words = [Skat.move_words[action] for action in batch.actions_of("heuristic", rows)]
        assert words == [agent.act(view, None) for view in batch.views(rows)]
        batch.step(batch.actions_of(agent))


def test_self_play_refuses_bad_actions_and_moves_no_table():
    batch = SelfPlay("skat", 3)
    with pytest.raises(ResetNeeded):
        batch.step([32] * 3)
    batch.reset(seed=1, options={"hands": HANDS, "skat": SKAT})
    with pytest.raises(IllegalMove, match="table 2: action 0 is masked"):
        batch.step([32, 32, 0])
    for actions, message in (([32], "expected 3 actions"), ([32.0] * 3, "whole numbers"), ([32, 32, 999], "0 to 316")):
        with pytest.raises(InvalidInput, match=message):
            batch.step(actions)
    with pytest.raises(InvalidInput, match="rows must lie"):
        batch.views([3])
    with pytest.raises(AgentError, match="action 0 is masked"):
        batch.actions_of(PolicyAgent(lambda observations, masks: [0] * len(masks)))
    assert [view.moves for view in batch.views()] == [[]] * 3
