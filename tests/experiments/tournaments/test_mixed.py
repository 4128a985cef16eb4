"""Tables at which three or more agents sit together."""

import pytest

from tricklab.experiments import load_tournament, tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat

AGENTS = ["heuristic", "random", "timid@1", "net"]


@pytest.mark.parametrize(
    ("game", "agents", "tables"),
    [(Skat(), 3, 6), (Skat(), 4, 24), (Ascenseur(max_cards=3), 3, 24), (Ascenseur(max_cards=3), 4, 24)],
)
def test_a_pairs_lead_is_that_at_the_tables_which_they_share(game, agents, tables):
    result = tournament(game, AGENTS[:agents], 30, seating="mixed")
    seated, scores = (result.games.filter(regex=f"^{name}_").to_numpy() for name in ("agent", "score"))
    assert len(seated) == 30 * tables
    assert {len(set(row)) for row in seated} == {min(agents, game.players)}
    assert len({(seated[:, seat] == name).sum() for seat in range(game.players) for name in AGENTS[:agents]}) == 1
    for a, b, diff in result.pairs[["a", "b", "diff"]].to_numpy():
        shared = ((seated == a).any(axis=1) & (seated == b).any(axis=1))[:, None]
        assert diff == pytest.approx(scores[shared & (seated == a)].mean() - scores[shared & (seated == b)].mean())
    assert f"each at {tables} mixed tables" in repr(result)


def test_mixed_matches_are_kept_reported_and_not_taken_for_pairs(tmp_path):
    game, out = Skat(length=3), tmp_path / "out"
    result = tournament(game, AGENTS[:3], matches=20, seating="mixed", out=out)
    result.write_report(tmp_path / "report.html")
    assert result.ratings.match_wins.sum() == pytest.approx(1)
    assert load_tournament(out).pairs.equals(result.pairs)
    assert "--seating mixed" in (tmp_path / "report.html").read_text()
    with pytest.raises(InvalidInput, match='has seating "mixed", not "pairs"'):
        tournament(game, AGENTS[:3], matches=20, out=out)


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [(2, {}, "at least three"), (20, {}, "6,840 tables for each deal"), (4, {"rivals": 2}, "rivals can't be chosen")],
)
def test_what_cannot_be_mixed_is_refused(agents, options, message):
    with pytest.raises(InvalidInput, match=message):
        tournament(Skat(), ["random"] * agents, 2, seating="mixed", **options)
