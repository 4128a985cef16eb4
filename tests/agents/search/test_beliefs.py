"""Beliefs, and the searches that take them."""

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions, skat_deal
from tricklab.agents import (
    AgentError,
    Belief,
    Learned,
    LearnedBelief,
    PolicyAgent,
    PolicyBelief,
    SearchSettings,
    load_agent,
    load_belief,
    play_on,
)
from tricklab.agents.neural.learned_belief import tensors_of, write_belief
from tricklab.agents.neural.network import SHIPPED
from tricklab.experiments import advise, rate_beliefs, review, run_experiment
from tricklab.simulator import Ascenseur, DealBatch, InvalidInput, Skat

BUILT_IN = ["uniform", "auction", "heuristic", "net", "policy", "policy:agent=timid@1", "policy:agent=random"]
ONE_CARD = Ascenseur(players=3, hook="never")
LEADER = ONE_CARD.view(0, "HK", turned="H2")  # who wins unless somebody holds the ace
ACE = ONE_CARD.move_code("HA")


class AceByWeights(Belief):
    def weights(self, view):
        weights = np.ones((4, 52))
        weights[[0, 2, 3], ACE] = 0
        return weights


class AceByLikelihood(Belief):
    draws_per_world = 200

    def log_likelihood(self, view, worlds):
        return np.where(worlds.places[:, ACE] == 1, 0, -np.inf)


class AceBySampling(Belief):
    def sample(self, view, worlds, rng=None):
        return view.sample_batch(worlds, rng, AceByWeights().weights(view))


@pytest.mark.parametrize("belief", [AceByWeights(), AceByLikelihood(), AceBySampling()], ids=lambda x: type(x).__name__)
@pytest.mark.parametrize("name", ["mc", "ismcts", "hard", "advise"])
def test_a_search_acts_on_its_belief(name, belief):
    def bet(**belief):
        if name == "advise":
            return advise(LEADER, worlds=256, **belief).best
        return load_agent(name, ONE_CARD, **belief).act(LEADER, np.random.default_rng(0))

    assert (bet(), bet(belief=belief)) == ("1", "0")


def test_pimc_review_and_a_policy_ask_their_belief_about_views_alone():
    class Watching(Belief):
        def __init__(self):
            self.views = []

        def log_likelihood(self, view, worlds):
            self.views.append(view)
            assert all(world.view(view.seat) == view for world in worlds[:3])

    deal = skat_deal("pass,pass,18,clubs hand")
    play_on(batch := Ascenseur().batch(1, 1, 3), "random")
    policy = PolicyAgent(lambda _, masks: masks.astype(float), worlds=8, belief=(by_policy := Watching()))
    load_agent("pimc:worlds=1", deal.game, belief=(by_pimc := Watching())).act(deal.view(0), 0)
    load_agent(policy, ONE_CARD).act(LEADER, 0)
    review(batch[0], worlds=64, belief=(by_review := Watching()))
    assert (set(by_pimc.views), set(by_policy.views)) == ({deal.view(0)}, {LEADER})
    assert {view.seat for view in by_review.views} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(players=5, **EVERY_VARIANT)], ids=lambda x: x.name
)
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_belief_gives_chances_that_add_up_and_depend_on_no_hidden_card(game, name):
    belief = load_belief(name, game)
    for number, deal in enumerate(positions(game, 2, deals=3)):
        if number % 7 == 0 and not deal.is_over:
            view = deal.view(seat := number % game.seats)
            chances, truth = belief.chances(view, 8), DealBatch.of([deal]).places[0]
            (unseen,) = chances.sum(axis=0).nonzero()
            assert chances.sum(axis=0)[unseen] == pytest.approx(1)
            assert chances.sum(axis=1) == pytest.approx(np.bincount(truth[unseen], minlength=game.seats + 1))
            assert chances[truth[unseen], unseen].all()
            assert np.array_equal(chances, belief.chances(view.sample(1).view(seat), 8))
            assert set(belief.sample(view, 4, 1).keys(seat).tolist()) == {view.key}
    assert np.shape(belief.log_likelihood(view, view.sample_batch(0))) in ((), (0,))
    with pytest.raises(InvalidInput, match="expected a view"):
        belief.sample(game.deal(seed=1), 4)


def test_weights_and_a_log_likelihood_multiply():
    class Both(Belief):
        def weights(self, view):
            return 1 + 3 * (np.arange(52) == ACE) * (np.arange(4) == 1)[:, None]

        def log_likelihood(self, view, worlds):
            return np.log(5) * (worlds.places[:, ACE] == 1)

    exact = 20 / (20 + 49)  # the ace is one of 50 unseen cards, and seat 1 holds one of those
    assert Both().chances(LEADER, 50_000)[1, ACE] == pytest.approx(exact, abs=0.015)
    assert (Both().sample(LEADER, 20_000, 1).places[:, ACE] == 1).mean() == pytest.approx(exact, abs=0.015)


def test_the_learned_belief_reads_the_order_of_play():
    """Seat 1 lets a king win. That says more of the ace if it needed the trick."""
    game, ace = Ascenseur(players=3, hook="never"), Ascenseur().move_code("SA")
    views = [game.view(0, "SK S3 D2 D3", f"1 {bet} 0 SK S5 S2", turned="H2") for bet in (2, 0)]
    needed, ducked = (load_belief("net", game).chances(view)[1, ace] for view in views)
    assert needed < 0.75 * load_belief("uniform", game).chances(views[0])[1, ace]
    assert needed < ducked


@pytest.mark.parametrize(
    ("method", "answer", "message"),
    [
        ("weights", -np.ones((4, 52)), "not negative"),
        ("weights", np.full((4, 52), np.nan), "must be finite"),
        ("weights", np.ones((3, 52)), "a row for each of the 3 seats"),
        ("weights", np.zeros((4, 52)), "0 for every layout"),
        ("log_likelihood", [0.0], "a number for each of the"),
        ("log_likelihood", np.nan, "NaN or \\+inf"),
        ("log_likelihood", -np.inf, "probability 0 to all"),
        ("sample", Ascenseur(players=3, hook="never").batch(3, 1), "deals that fit the view"),
    ],
)
@pytest.mark.parametrize("name", ["mc:worlds=3", "hard"])
def test_bad_answers_of_a_belief_are_named(name, method, answer, message):
    def answering(self, view, worlds=(), rng=None):
        return np.full(len(worlds), answer) if isinstance(answer, float) else answer

    with pytest.raises(InvalidInput, match=message):
        load_agent(name, ONE_CARD, belief=type("Bad", (Belief,), {method: answering})()).act(LEADER, 0)


@pytest.mark.parametrize("method", ["prepare", "weights", "log_likelihood", "sample"])
def test_a_belief_that_fails_is_named_with_its_line(method):
    def failing(*_):
        raise KeyError("trumps")

    belief = type("Boom", (AceByWeights,), {method: failing})()
    play_on(batch := ONE_CARD.batch(1, 1, 1), "random")
    for use in (lambda: advise(LEADER, belief=belief), lambda: rate_beliefs(batch, ["uniform", belief])):
        with pytest.raises(
            InvalidInput, match=r"^belief Boom raised KeyError: 'trumps' \(in failing, .*test_beliefs.py"
        ):
            use()


def test_chances_that_are_no_probabilities_are_not_scored():
    play_on(batch := ONE_CARD.batch(1, 1, 1), "random")
    with pytest.raises(InvalidInput, match="belief Five: chances must"):
        rate_beliefs(batch, [type("Five", (AceByWeights,), {"chances": lambda *_: np.full((4, 52), 5)})()])


def test_bad_names_and_files(tmp_path):
    tensors = dict(tensors_of(LearnedBelief(SHIPPED / "skat")))
    write_belief(tmp_path / "short.safetensors", "skat", tensors | {"clues": tensors["clues"][:9]}, {})
    for spec, message in (
        ("nett", "did you mean net"),
        ("uniform:depth=2", "takes no options"),
        (Belief(), "must define weights"),
        (AceByWeights, r"write AceByWeights\(\)"),
        (str(SHIPPED / "ascenseur"), "is for ascenseur"),
        (str(SHIPPED / "skat" / "weights.safetensors"), "tricklab-belief"),
        (str(tmp_path / "short.safetensors"), "its tensor clues must be"),
    ):
        with pytest.raises(InvalidInput, match=message):
            load_belief(spec, Skat())


def test_settings_come_from_a_name_or_an_object_and_change_the_play():
    play_on(batch := Ascenseur().batch(40, 1, 5), ["heuristic", "heuristic", "heuristic", None])
    views, dice = batch.waiting()[1:]

    def moves(name, **options):
        return load_agent(name, batch.game, **options).act_codes(views, dice).tolist()

    assert moves("hard") == moves("hard:belief=net") == moves(f"hard:belief={SHIPPED / 'ascenseur'}")
    assert (
        moves("hard:belief=uniform") == moves("hard:belief=uniform,reading=0") != moves("hard:belief=uniform,reading=1")
    )
    assert moves("hard:worlds=8,belief=(policy:agent=net@1,epsilon=0.2)") == moves(
        "hard:worlds=8", belief=PolicyBelief("net@1", epsilon=0.2)
    )
    assert moves("hard:most_moves=1") == moves("net") != moves("hard")
    by_object = moves("hard", settings=SearchSettings(models=["timid@1", load_agent("random", batch.game)]))
    assert moves("hard:models=timid@1+random") == by_object != moves("hard")
    versions = {
        load_agent(name, batch.game).version
        for name in ("hard", "hard:most_moves=5", "hard:most_moves=4", "hard:belief=uniform")
    }
    assert len(versions) == 3
    assert load_agent("mc:belief=net", batch.game).version == "belief" + LearnedBelief(SHIPPED / "ascenseur").version


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hard:most_move=3", "did you mean most_moves"),
        ("hard:most_moves=0", "most_moves must be a whole number from 1"),
        ("hard:least_share=much", "least_share must be a number"),
        ("hard:models=own+nobody", "unknown agent 'nobody'"),
        ("hard:belief=none", "unknown belief"),
        ("hard:worlds=0,belief=uniform", "doesn't search"),
        ("ismcts:weighting=x", "unknown option"),
    ],
)
def test_bad_settings(name, message):
    with pytest.raises((InvalidInput, AgentError), match=message):
        load_agent(name, Skat())


def test_a_network_that_does_not_search_takes_no_settings():
    with pytest.raises(InvalidInput, match="give it worlds"):
        Learned(SHIPPED / "skat", belief="uniform")


def test_an_experiment_file_sweeps_the_settings_of_its_first_agent(tmp_path):
    (file := tmp_path / "sweep.toml").write_text(
        'game = "ascenseur"\nagents = ["hard:worlds=4", "net"]\ndeals = 2\ncards = 2\nsearch.belief = "uniform"\n'
        '[sweep]\nsearch.models = [["own"], ["own", "random"]]'
    )
    names = [set(result.ratings.agent) - {"net"} for result in run_experiment(file, progress=False)]
    assert names == [{"hard:worlds=4,belief=uniform,models=own"}, {"hard:worlds=4,belief=uniform,models=own+random"}]
