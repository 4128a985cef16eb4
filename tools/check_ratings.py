"""Measures `tricklab rate`: `python tools/check_ratings.py [coverage] [variance] [policies] [speed]`.

Its seeds are not among those of `fit_card_values.py`. Each figure comes with half the width of its 95% interval.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from mixed_tables import play, play_matches, recorded, seat_at_random

from tricklab.experiments import rate
from tricklab.experiments.rating.fit import Fit
from tricklab.experiments.rating.games import model_of
from tricklab.experiments.rating.ledger import Ledger
from tricklab.experiments.rating.model import centred
from tricklab.experiments.rating.moves import MoveLuck
from tricklab.simulator import Ascenseur, Skat, to_iss, write_records
from tricklab.simulator.model.batch import deal_at
from tricklab.simulator.model.match import append_deal, names_by_seat

SKAT, ASCENSEUR = Skat(scoring="seeger"), Ascenseur()
BOTS = ["heuristic", "easy", "medium", "net"]
STRANGERS = ["timid@1", "dmc@1", "net@1", "mc:worlds=2"]  # the fit of the cards' values has met none of these
LEAGUE = ["net", "medium", "heuristic", "dmc@1", "timid@1", "random"]  # nor the last three of these
# A game, the players of each match, the policies that are known, and a seed. The strong mostly meet the strong.
DESIGNS = {
    "Skat, a league": (SKAT, [(0, 1, 2), (0, 1, 3), (2, 3, 4), (3, 4, 5)], (), 30_100),
    "Skat, one list": (SKAT, [(1, 3, 4)], (), 30_200),
    "Skat, one list, a policy known": (SKAT, [(2, 4, 5)], ("random",), 30_300),
    "Ascenseur, a league": (ASCENSEUR, [(0, 1, 2, 3), (1, 2, 3, 4), (2, 3, 4, 5)], (), 30_600),
    "Ascenseur, one match": (ASCENSEUR, [(1, 2, 3, 4)], (), 30_500),
}


def fitted(files, policies=()):
    """Return the `Fit` of some lists of recorded deals, its players' names, and the raw and corrected scores."""
    moves = MoveLuck({name: name for name in policies})
    with Ledger() as ledger:
        for deals in files:
            ledger.add(deals, moves.of(deals, ledger.key))
        moves.check(ledger.names)
        fit = Fit(ledger)
        return fit, ledger.names, [np.concatenate([x for _, x in fit.scores(way)]) for way in (False, True)]


def mean_and_margin(values):
    return np.mean(values), 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))


def true_ratings(game, tables, matches, seed):
    """The least-squares ratings of a design, from the plain scores of so many other matches at each of its tables."""
    players, leads, rows = sorted({x for table in tables for x in table}), [], []
    for number, table in enumerate(tables):
        _, ends, seats = play_matches(game, [LEAGUE[x] for x in table], matches, seed + number)
        totals = sum(
            centred(scores[:, : game.seats])[:, np.argsort(order)]
            for (_, scores), order in zip(ends, seats, strict=True)
        )
        leads += list(totals.mean(axis=0) / game.match_length)
        rows += list(centred(np.eye(game.seats)) @ np.eye(len(players))[[players.index(x) for x in table]])
    return dict(zip((LEAGUE[x] for x in players), np.linalg.lstsq(rows, leads)[0], strict=True))


def coverage(game, tables, policies, repeats, seed):
    """Return by [repeat, player, raw or corrected] the error of a rating, and half the width of its interval."""
    truth = true_ratings(game, tables, 2 * repeats, seed + 50)
    played = [play_matches(game, [LEAGUE[x] for x in table], repeats, seed + n) for n, table in enumerate(tables)]
    errors, margins = np.empty((2, repeats, len(truth), 2))
    for repeat in range(repeats):
        files = [
            [
                recorded(game, start, end, scores, repeat, [LEAGUE[table[x]] for x in order], bool(policies))
                for start, (end, scores), order in zip(*matches, strict=True)
            ]
            for table, matches in zip(tables, played, strict=True)
        ]
        fit, names, _ = fitted(files, policies)
        for player, name in enumerate(truth):
            for way, estimate in enumerate((fit.raw, fit.corrected)):
                rating, _, high = estimate.interval(names.index(name))
                errors[repeat, player, way], margins[repeat, player, way] = rating - truth[name], high - rating
    return errors, margins


def replayed_cards(game, mix, deals, playings, seed, with_moves=False):
    """Play the same cards several times, seated by chance. Return the first playings as records, and all the scores."""
    batch = game.batch(np.arange(deals).repeat(playings), seed)
    seating = seat_at_random(np.random.default_rng(seed), len(mix), len(batch), game.seats)
    starts, scores = play(batch, mix, seating, seed), batch.scores
    firsts = [
        recorded(game, starts, batch._states, scores, row, [mix[x] for x in seating[row]], with_moves)
        for row in range(0, len(batch), playings)
    ]
    return firsts, starts[::playings], centred(scores).reshape(deals, playings, -1)


def ratio_and_margin(above, below):
    ratio = above.mean() / below.mean()
    return ratio, mean_and_margin((above - ratio * below) / below.mean())[1]


def variance(game, mix, deals, playings, seed):
    """Return the share of the variance that the cards explain, and the share of that which is removed.

    The luck is what a fit to the first playings subtracts, and it is tried on the others. Two playings of a deal have
    only its cards in common, so their covariance is what the cards explain. What a seat or a hand size is worth on
    average is no luck, and is left out of all this.
    """
    firsts, starts, scores = replayed_cards(game, mix, deals, playings + 1, seed)
    raw, corrected = fitted([firsts])[2]
    luck, scores, kinds = (raw - corrected)[:, None], scores[:, 1:], model_of(game).kinds(starts)
    for kind in np.unique(kinds):
        scores[kinds == kind] -= scores[kinds == kind].mean(axis=(0, 1))
    total = (scores**2).mean(axis=(1, 2))
    explained = (playings * (scores.mean(axis=1) ** 2).mean(axis=1) - total) / (playings - 1)
    removed = total - ((scores - luck) ** 2).mean(axis=(1, 2))
    return ratio_and_margin(explained, total), ratio_and_margin(removed, explained)


def gain_of_policies(game, mix, known, deals, seed):
    """Return the share of the variance that is left after the cards' luck, which some known policies remove."""
    firsts, left = replayed_cards(game, mix, deals, 1, seed, with_moves=True)[0], []
    for policies in ((), known):
        fit, names, (_, corrected) = fitted([firsts[at : at + 256] for at in range(0, deals, 256)], policies)
        ratings = fit.corrected.ratings[[[names.index(name) for name in deal.names] for deal in firsts]]
        left.append(((corrected - centred(ratings)) ** 2).mean(axis=1))
    return ratio_and_margin(left[0] - left[1], left[0])


def speed(game, matches, seed, folder):
    """Yield each kind of file, with the deals a second of processor time in five runs of `rate` on it."""
    _, ends, _ = play_matches(game, ["heuristic"] * game.players, matches, seed)
    records = [game.match(0, [f"player{(row + x) % 20}" for x in range(game.players)]) for row in range(matches)]
    for states, _ in ends:
        for row, match in enumerate(records):
            append_deal(match, deal_at(game, states, row))
    write_records(folder / "records", records)
    if game.name == "skat":
        lines = (to_iss(deal, names_by_seat(match, deal)) for match in records for deal in match.deals)
        (folder / "ISS").write_text("\n".join(lines))
    for file in sorted(folder.iterdir()):
        times = []
        for _ in range(6):  # the first loads the kernels
            times.append(time.process_time())
            deals = rate(file).deals
        yield file.name, deals / np.diff([*times[1:], time.process_time()])


def percent(figure):
    return f"{figure[0]:.1%} +- {figure[1]:.1%}"


def main(studies, scale, seed):
    for title, (*design, own_seed) in DESIGNS.items() if "coverage" in studies else ():
        errors, margins = coverage(*design, round(1000 * scale), seed + own_seed)
        holds, squares = abs(errors) <= margins, (errors**2).mean(axis=1)
        raw, corrected = (percent(mean_and_margin(holds[..., way].mean(axis=1))) for way in range(2))
        each = holds[..., 1].mean(axis=0)
        print(f"{title}: covered {corrected}, by player {each.min():.1%} to {each.max():.1%}; raw {raw}; ", end="")
        print(f"squared error against raw {percent(ratio_and_margin(squares[:, 1], squares[:, 0]))}", flush=True)
    seed += 20_000
    for game in (SKAT, ASCENSEUR):
        for mix in (BOTS, BOTS + STRANGERS, STRANGERS) if "variance" in studies else ():
            explained, removed = map(percent, variance(game, mix, round(5000 * scale), 8, seed := seed + 100))
            print(f"{game.name}, {' '.join(mix)}: cards explain {explained}; removed of that {removed}", flush=True)
        for known in (["easy", "medium"],) if "policies" in studies else ():
            gain = gain_of_policies(game, BOTS, known, round(5000 * scale), seed := seed + 100)
            print(f"{game.name}, {' and '.join(known)} known: removed of the rest {percent(gain)}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for name, rates in speed(game, round(150 * scale), seed, Path(folder)) if "speed" in studies else ():
                print(f"{game.name}, {name}: {np.median(rates):.0f} deals/s ({rates.min():.0f} to {rates.max():.0f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["coverage", "variance", "policies", "speed"])
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the repeats and the deals")
    parser.add_argument("--seed", type=int, default=0, help="is added to every seed")
    main(**vars(parser.parse_args()))
