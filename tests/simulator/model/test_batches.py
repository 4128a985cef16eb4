import numpy as np
import pytest

from tricklab.simulator import Ascenseur, IllegalMove, InvalidInput, Skat


def test_a_deal_depends_on_the_seed_and_its_index_alone():
    batch = Skat().batch(50, seed=3)
    assert batch[0] == Skat().deal(seed=3) != Skat().deal(seed=4)
    assert list(Skat().batch([41, 7], seed=3)) == [batch[41], batch[7]]
    assert Skat(kontra=True).batch(50, seed=3)[9].hands == batch[9].hands


def test_the_cards_of_a_seed_never_change():
    assert " ".join(Skat().deal(seed=7).hands[0]) == "SJ DJ CA ST SQ S9 S8 HA HQ DK"
    assert " ".join(Ascenseur().deal(cards=5, seed=7).hands[0]) == "CJ S9 H9 DQ D3"


@pytest.mark.parametrize("game", [Skat(ramsch=True), Ascenseur(players=6)], ids=repr)
def test_a_batch_plays_as_its_deals_do(game):
    batch, rng = game.batch(20, seed=1), np.random.default_rng(0)
    deals = list(batch)
    while not batch.is_over:
        rows, views, _ = batch.waiting()
        moves = (views.masks() * rng.uniform(1, 2, len(game.move_words))).argmax(axis=1)
        for row, view, move in zip(rows, views, moves, strict=True):
            assert view == deals[row].view(deals[row].seat_to_move)
            deals[row].play(game.move_words[move])
        batch.play(rows, moves)
    assert batch.scores.tolist() == [deal.scores for deal in deals]


@pytest.mark.parametrize(
    ("rows", "moves", "error"),
    [
        ([0, 1], [32, 0], IllegalMove),
        ([0, 1], [32, -1], IllegalMove),
        ([0, 1], [32, 2**40], IllegalMove),
        ([0, 0], [32, 32], InvalidInput),
        ([0, 3], [32, 32], InvalidInput),
        ([-1], [32], InvalidInput),
        ([0, 1], [32], InvalidInput),
        ([0], [32.0], InvalidInput),
    ],
)
def test_bad_moves_leave_the_whole_batch_as_it_was(rows, moves, error):
    batch = Skat().batch(3, seed=1)
    with pytest.raises(error):
        batch.play(rows, moves)
    assert list(batch) == list(Skat().batch(3, seed=1))


def test_limits():
    with pytest.raises(InvalidInput, match="2,000,000"):
        Skat().batch(10**10)
    with pytest.raises(InvalidInput, match="not over yet"):
        Skat().batch(1).scores  # noqa: B018
