"""The open-card solver, against plain minimax over the rule engine and against reference positions."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import reference_file, skat_deal
from tricklab.agents import load_agent, solver
from tricklab.agents.solver.api import forget, own_search
from tricklab.agents.solver.positions import read_position
from tricklab.agents.solver.transposition import LAST_GENERATION
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.moves import play_all

GAME = Skat(saxon_spitze=True, spitze=True, revolution=True, out_of_schneider_at_30=True)
DECLARATIONS = [f"{kind} hand" for kind in ("diamonds", "hearts", "spades", "clubs", "grand", "saxon", "null")]
DECLARATIONS += ["clubs hand schneider", "grand hand schwarz", "hearts hand spitze", "saxon hand spitze", "revolution"]
AUCTIONS = ["pass pass 18", "18 pass pass", "pass 18 pass", "23 pass pass"]


def endings(declaration, cards_left, wanted):
    """Deals with that many cards to go, reached by a mix of sensible and random play."""
    rng, agent = random.Random(declaration), load_agent("heuristic", GAME)
    while wanted:
        deal = GAME.deal(seed=rng.getrandbits(32))
        play_all(deal, rng.choice(AUCTIONS).split())
        if declaration not in deal.legal_moves():
            continue
        deal.play(declaration)
        left = rng.choice(cards_left)
        while not deal.is_over and (deal.phase != "play" or sum(map(len, deal.hands)) > left):
            is_sensible = deal.seat_to_move == deal.declarer or rng.random() < 0.3
            deal.play(agent.act(deal.view(deal.seat_to_move)) if is_sensible else rng.choice(deal.legal_moves()))
        if not deal.is_over:
            wanted -= 1
            yield deal


def after(deal, *cards):
    deal = deal.copy()
    play_all(deal, cards)
    return deal


def minimax(deal, known):
    """Each of whether the declarer wins, their points and their tricks, as best play for that alone gives it."""
    if deal.is_over:
        return deal.scores[deal.declarer] > 0, deal.points, deal.tricks[deal.declarer]
    key = str((deal.hands, deal.trick, deal.seat_to_move, deal.points, deal.tricks[deal.declarer]))
    if key not in known:
        best = max if deal.seat_to_move == deal.declarer else min
        values = [minimax(after(deal, card), known) for card in deal.legal_moves()]
        known[key] = tuple(map(best, zip(*values, strict=True)))
    return known[key]


@pytest.mark.parametrize("declaration", DECLARATIONS)
def test_endings_agree_with_minimax(declaration):
    for deal in [*endings(declaration, range(1, 12), 25), *endings(declaration, range(12, 15), 4)]:
        known, is_null = {}, deal.kind in ("null", "revolution")
        wins, points, tricks = minimax(deal, known)
        assert solver.wins(deal) == wins
        values = {card: minimax(after(deal, card), known)[not is_null] for card in deal.legal_moves()}
        assert solver.card_values(deal) == values
        assert next(iter(solver.card_values(deal).values())) == (wins if is_null else points)
        end = after(deal, *solver.best_line(deal))
        assert end.is_over
        assert minimax(end, known)[not is_null] == (wins if is_null else points)
        if not is_null:
            assert solver.points(deal) == points
            assert solver.reaches(deal, points)
            assert points == 120 or not solver.reaches(deal, points + 1)
            assert solver.makes_schwarz(deal) == (tricks == 10)


@pytest.mark.parametrize("declaration", DECLARATIONS)
def test_far_from_the_end_a_position_is_worth_its_best_card(declaration):
    for deal in endings(declaration, range(15, 26), 40):
        best = max if deal.seat_to_move == deal.declarer else min
        questions = [solver.wins] + [solver.points, solver.makes_schwarz] * (deal.kind not in ("null", "revolution"))
        for question in questions:
            shared = best(question(after(deal, card)) for card in deal.legal_moves())
            forget()
            assert question(deal) == shared


def test_the_reference_positions_on_several_threads():
    lines = reference_file("skat_positions.jsonl").read_text().splitlines()

    def answers(line):
        deal = read_position(line)
        return solver.wins(deal), None if deal.kind == "null" else solver.points(deal)

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(answers, lines))
    assert len(found) == 240
    assert found == [(stored["wins"], stored.get("points")) for stored in map(json.loads, lines)]


def test_an_overbid_game_has_to_reach_schneider():
    fair, overbid = (skat_deal(f"pass,{bid},hold,pass,clubs hand") for bid in (48, 60))
    assert solver.wins(fair)
    assert solver.wins(overbid) == solver.reaches(overbid, 90)
    assert not solver.wins(skat_deal("pass,120,hold,pass,clubs hand"))


def test_the_table_outlasts_its_count_of_eras():
    deal = skat_deal("pass,pass,18,grand hand")
    points, own_search().generation = solver.points(deal), LAST_GENERATION - 1
    for _ in range(3):
        forget()
        assert solver.points(deal) == points
    assert own_search().generation == 2


@pytest.mark.parametrize(
    ("deal", "message"),
    [
        (skat_deal("18"), "at the hold decision"),
        (skat_deal("pass,pass,pass", ramsch=True), "needs a game that a declarer plays"),
        (skat_deal("pass,pass,18,null hand"), "a null has no points"),
        (skat_deal("pass,pass,18,grand hand").view(0), "with all its cards"),
        (Ascenseur().deal(3, 1), "takes a Skat deal"),
    ],
)
def test_what_the_solver_refuses(deal, message):
    with pytest.raises(InvalidInput, match=message):
        solver.points(deal)
