"""Recorded games as arrays and as tables."""

import random
import tracemalloc

import numpy as np
import pytest

from support import EVERY_HOUSE_RULE, finish, finish_match, reference_file, skat_deal
from tricklab.envs import TrickEnv
from tricklab.experiments import decisions, load_archive, load_moves, tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat, replay, to_iss, write_records
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.model.internals import states_of


def assert_they_give_back(source, deals, observation):
    rows = (row for batch in decisions(source, observation) for row in zip(*batch[:5], strict=True))
    for number, recorded in enumerate(deals):
        deal = recorded.before(1)
        for _, (seen, mask, action, seat, owner) in zip(recorded.moves, rows, strict=False):
            view = states_of(deal.view(seat))
            encoded = Encoding(type(deal.game), observation).encode(view)
            assert (mask[action], owner, seen.tobytes()) == (1, number, encoded.observations.tobytes())
            deal.play(deal.game.move_words[translated(view, encoded.orders, np.array([action]), are_actions=True)[0]])
        assert deal == recorded
    assert next(rows, None) is None


@pytest.mark.parametrize("observation", ["compact", "full"])
def test_the_actions_of_the_reference_games_are_legal_and_give_back_the_games(observation):
    file = reference_file("iss_games.sgf")
    assert_they_give_back(file, [game.deal() for game in replay(file)], observation)


def test_so_do_those_of_our_records_of_both_games(tmp_path):
    games = Skat(length=9, **EVERY_HOUSE_RULE), Ascenseur(max_cards=3), Ascenseur(players=7, max_cards=2, indian=True)
    matches = [finish_match(game.match(1), random.Random(1)) for game in games]
    write_records(tmp_path / "games.jsonl", matches)
    assert_they_give_back(tmp_path / "games.jsonl", [deal for match in matches for deal in match.deals], "compact")


def test_a_decision_is_what_an_environment_shows(tmp_path):
    deal = skat_deal("pass,pass,18,hearts hand,SA")
    write_records(tmp_path / "deal.jsonl", deal)
    (batch,) = decisions(tmp_path / "deal.jsonl", phase="play", hidden_cards=True)
    env = TrickEnv("skat", observation="compact", seat=0)
    seen, _ = env.reset(options={"hands": deal.dealt_hands, "moves": deal.moves[:-1]})
    assert (batch.observations[0].tolist(), batch.actions.tolist()) == (seen.tolist(), [env.legal_actions()["SA"]])
    assert (batch.hidden_cards[0, 0] == batch.masks[0, :32]).all()
    assert (batch.hidden_cards.sum(axis=2).tolist(), np.isnan(batch.scores[0])) == ([[10, 10, 10, 2]], True)
    assert next(iter(decisions(tmp_path / "deal.jsonl"))).hidden_cards is None


def test_the_filters_count_what_they_skip(tmp_path):
    deal = finish(skat_deal("pass,pass,18,grand hand"), random.Random(0))
    line = to_iss(deal, ["Ida", "Max", "Uwe"]).replace("MV[", "R0[1200.5]R1[900]R2[null]MV[")
    (file := tmp_path / "games.sgf").write_text(f"{line}\njunk\n{line.replace(' 0 18 ', ' 0 19 ')}")
    (batch,) = stream = decisions(file, player=["ida", "Max"], min_rating=1000, phase="play")
    assert (set(batch.players), set(batch.scores), len(batch.actions)) == ({"Ida"}, {deal.scores[0]}, 10)
    assert stream.skipped == {
        "broken records": 1,
        "games with a bid that is no game's value": 1,
        "moves of other players": 11,
        "moves of players without that rating": 11,
        "moves in other phases": 2,
    }
    (batch,) = stream = decisions(file, skip_forced=True)
    assert (batch.masks.sum(axis=1).min(), len(batch.actions) + stream.skipped["forced moves"]) == (2, 34)
    with pytest.raises(InvalidInput, match="did you mean play"):
        list(decisions(file, phase="plai"))


def test_ten_times_the_data_takes_no_more_memory(tmp_path):
    lines, peaks = "\n".join(to_iss(finish(Skat().deal(seed), random.Random(seed))) for seed in range(300)), []
    for copies in (1, 1, 10):
        (tmp_path / "games.sgf").write_text("\n".join([lines] * copies))
        tracemalloc.start()
        sum(len(batch.actions) for batch in decisions(tmp_path / "games.sgf"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_a_tournaments_folder_as_decisions_and_as_tables(tmp_path):
    result = tournament(Skat(), ["heuristic", "random"], 30, out=tmp_path)
    deals = [result.replay(row) for _, row in result.games.iterrows()]
    assert_they_give_back(tmp_path, deals, "full")
    moves, games = load_moves(tmp_path), load_archive(tmp_path)
    assert moves.groupby("deal").move.agg(" ".join).tolist() == games.moves.tolist()
    first = moves[moves.seat == 0].groupby("deal").first()
    assert (first.player.tolist(), first.score.tolist()) == (games.player_0.tolist(), games.score_0.tolist())
    assert (moves.trick.max(), moves[moves.trick == 10].choices.max()) == (10, 1)
    assert games.won.isna().tolist() == (games.ended == "passed").tolist() != [False] * len(games)


def test_a_deal_tells_its_cards_as_they_were_dealt():
    deal, start = skat_deal("pass,pass,18,pickup,H7,D7,clubs,CJ"), skat_deal()
    assert (deal.dealt_hands, deal.dealt_skat, deal.discards) == (start.hands, ["H8", "DQ"], ["H7", "D7"])
    assert skat_deal("pass,pass,18,grand hand").discards == []
