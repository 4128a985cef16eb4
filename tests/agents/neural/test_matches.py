"""The shipped network learns its opponents, heeds the scoring, and can play for first place."""

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, positions
from tricklab.agents import load_agent
from tricklab.agents.neural.agent import against_people
from tricklab.agents.neural.outlook import BOLDNESS, CARD_GAP, CARDS, DEALS
from tricklab.experiments import advise, tournament
from tricklab.experiments.benchmarks.matches import _wins
from tricklab.experiments.benchmarks.strength import LONG_MATCHES, scores_in
from tricklab.experiments.tournaments.ratings import lead_of_player
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.compiled.struct import join_records
from tricklab.simulator.model.internals import states_of


def watched(game, others, deals=24):
    """Return a bot that has sat through some deals as player 0, and has been told of them directly."""
    bot, match = load_agent("net", game), game.match(2)
    agents = [bot, *(load_agent(name, game) for name in others)]
    while len(match.deals) <= deals and not match.is_over:
        deal = match.deal
        while (seat := deal.seat_to_move) is not None:
            deal.play(agents[deal.players[seat]].act(deal.view(seat), len(deal.history)))
        bot.deal_ended(deal.view(deal.players.index(0)))
    return bot


@pytest.mark.parametrize("game", LONG_MATCHES.values(), ids=list(LONG_MATCHES))
def test_it_tells_a_bold_player_from_a_timid_one_and_both_from_itself(game):
    others = ["family:bold:boldness=1.5", "family:cautious:boldness=-1.5", "net:adapt=false"][: game.players - 1]
    own, bold, timid, *twins = watched(game, others)._notes[0, : game.players]
    assert bold[BOLDNESS] > 0 > timid[BOLDNESS]
    assert not own.any()
    assert all(twin[CARD_GAP] / twin[CARDS] < 0.01 < 0.1 < timid[CARD_GAP] / timid[CARDS] for twin in twins)


@pytest.mark.parametrize(
    "game",
    [Skat(players=4, length=30, **EVERY_HOUSE_RULE), Ascenseur(players=5, max_cards=4, **EVERY_VARIANT)],
    ids=range(2),
)
def test_any_finished_deal_can_be_judged(game):
    bot = load_agent("net", game)
    views = [deal.view(seat) for deal in positions(game, 1, 30) if deal.is_over for seat in range(game.seats)]
    evidence = bot._notes_after(game, join_records([states_of(view) for view in views]), None)
    assert np.isfinite(evidence).all()
    assert evidence[:, :, DEALS].sum(axis=1).max() == game.seats - 1
    with pytest.raises(InvalidInput, match="finished deal"):
        bot.deal_ended(game.deal(seed=1).view(0))


def test_adapting_gains_against_weak_players():
    game = LONG_MATCHES["ascenseur"]
    others = [load_agent("family:novice", game)] * 3
    adapting, fixed = (
        lead_of_player(scores_in(game.match_batch(50, 1), [load_agent(name, game), *others]), 0).mean(axis=0)
        for name in ("net", "net:adapt=false")
    )
    assert np.mean(adapting - fixed) > 2 * np.std(adapting - fixed, ddof=1) / 50**0.5


def test_a_tournament_of_adapting_bots_does_not_depend_on_its_workers():
    one, two = (
        tournament(Ascenseur(order=[5] * 6), ["net", "random"], matches=40, seed=1, workers=workers, progress=False)
        for workers in (1, 2)
    )
    assert one.to_dict()["pairs"] == two.to_dict()["pairs"]


def auctions(standings, deals_left=0):
    hands = [deal.view(1).hand for deal in Skat().batch(400, 1)]
    return [Skat(scoring="seeger").view(1, hand, standings=standings, deals_left=deals_left) for hand in hands]


def test_for_first_place_it_bids_more_when_behind_and_for_points_it_ignores_the_standings():
    behind, ahead = auctions([500, 410, 300]), auctions([300, 600, 300])

    def bids(name, views):
        return np.array(load_agent(name, views[0].game).act_batch(views, range(len(views)))) != "pass"

    assert bids("net:goal=match", behind).mean() > bids("net", behind).mean() + 0.1
    assert bids("net:goal=match", ahead).mean() < bids("net:goal=match", behind).mean() - 0.1
    assert (bids("net", behind) == bids("net", ahead)).all()


@pytest.mark.parametrize(
    ("standings", "deals_left", "chance"),
    [([0, 0, 0], 1, 1 / 3), ([0, 0, 0], 35, 1 / 3), ([0, 0, -9000], 2, 0.5)],
)
def test_before_the_last_deal_only_the_logit_of_passing_follows_the_chance_of_first(standings, deals_left, chance):
    views = auctions(standings, deals_left)[:20]
    points, match = (load_agent(name, views[0].game).logits(views) for name in ("net", "net:goal=match"))
    daring = load_agent("net", views[0].game).bot_for(views[0].game).network.daring
    assert daring > 0
    points[:, Skat().move_code("pass")] -= daring * (1 - 2 * chance) / (deals_left + 0.8) ** 0.5
    assert match == pytest.approx(points)


@pytest.mark.parametrize("standings", [[9000, 0, 0], [0, 9000, 0]], ids=["lost", "won"])
def test_once_the_match_is_decided_it_bids_for_points(standings):
    views = auctions(standings, deals_left=3)[:20]
    points, match = (load_agent(name, views[0].game).logits(views) for name in ("net", "net:goal=match"))
    assert match == pytest.approx(points, abs=1e-3)


def test_playing_for_first_place_wins_more_lists():
    game = Skat(scoring="seeger", length=9)
    aiming, plain = (load_agent(f"net:adapt=false,goal={goal}", game) for goal in ("match", "points"))
    assert _wins(game, aiming, plain, 1, range(2000)).mean() > 35.5


def test_advice_for_the_match_takes_a_risk_that_advice_for_points_does_not():
    hand = "CJ HA HT HQ H8 SA S9 S7 C8 D9"
    view = Skat(scoring="seeger").view(2, hand, "pass", standings=[400, 300, 350], deals_left=0)
    advice = [advise(view, worlds=512, goal=goal) for goal in ("points", "match")]
    points, match = (one.moves.set_index("move") for one in advice)
    assert ["for first place" in str(one) for one in advice] == [False, True]
    assert (match.value["18"] - match.value["pass"]) > (points.value["18"] - points.value["pass"]) + 10


def test_with_people_hard_plays_for_first_place_unless_it_is_told_otherwise():
    goals = [against_people(load_agent(x, Skat())).bot_for(Skat()).goal for x in ("hard", "hard:goal=points", "medium")]
    assert goals == ["match", "points", None]


@pytest.mark.parametrize(("option", "remedy"), [("goal=match", "match_share"), ("adapt=true", "adapt_share")])
def test_an_older_network_says_what_it_has_not_learned(option, remedy):
    with pytest.raises(InvalidInput, match=remedy):
        load_agent(f"{ROOT / 'tests/release/d9b7018/skat'}:{option}", Skat())


@pytest.mark.parametrize("rules", [{"per_trick_on_miss": 3}, {"zero_bonus": 0}], ids=str)
def test_it_heeds_the_scoring_without_a_search(rules):
    game, net = Ascenseur(**rules), load_agent("net", Ascenseur(**rules))
    _, views, dice = game.batch(2000, 1, 6).waiting()
    usual = net.act_codes(*Ascenseur().batch(2000, 1, 6).waiting()[1:])
    assert (net.act_codes(views, dice) == net.logits(views).argmax(axis=1)).all()
    assert np.mean(net.act_codes(views, dice) != usual) > 0.03
