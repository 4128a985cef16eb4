"""Makes the heuristic's weights from nothing, by self-play: `python tools/fit_heuristic.py GAME`.

Moves that are chosen by features are fitted by policy iteration: try every option of many decisions, finish each
deal with the current weights, and move the weights towards the options that paid. Skat hands are valued by
logistic regression on how forced contracts ended.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tricklab.agents.core.contract import describe_moves, heuristic_move, payoff
from tricklab.agents.core.move_list import MAX_FEATURES, MoveList, best_move
from tricklab.agents.core.weights import Weights, WeightsFile
from tricklab.agents.games.ascenseur.features import WEIGHTS_FILE as ASCENSEUR_WEIGHTS
from tricklab.agents.games.skat import features as rows
from tricklab.agents.games.skat.contracts import DECLARE, best_discards, is_worth_a_look, log_odds_of
from tricklab.agents.heuristic.rollouts import play_out
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.compiled.bits import count, highest, lowest
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, pick_several, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, assign, clone, scratch
from tricklab.simulator.core.contract import apply
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.skat.cards import CLUBS, GRAND, NULL, SAXON, TRUMPS
from tricklab.simulator.games.skat.moves import HAND, OUVERT, PASS, PICKUP
from tricklab.simulator.games.skat.scoring import card_points, declarer_score
from tricklab.simulator.games.skat.state import CHOOSING
from tricklab.simulator.model.internals import states_of

WEIGHTS_FILES = {"skat": rows.WEIGHTS_FILE, "ascenseur": ASCENSEUR_WEIGHTS}
EXPLORATION = 0.05
TRUST = 5e-5  # how strongly each round holds on to the last one's weights


@kernel
def try_options(
    states: Array, weights: Weights, key: int, moves: int, groups: Array, features: Array, payoffs: Array
) -> int:
    """Play `moves` moves of each deal, and record every option of every decision: row and size, features, payoff."""
    rng, used = scratch(Rng), 0
    rng.key = key
    for state in states:
        for _ in range(moves):
            if state.to_move == NOBODY:
                break
            move_list, trial = scratch(MoveList), clone(state)
            describe_moves(state, move_list)
            if move_list.listed > 1 and used + move_list.listed <= len(payoffs):
                groups[used, 0], groups[used, 1] = move_list.row, move_list.listed
                for place in range(move_list.listed):
                    assign(trial, state)
                    play_out(trial, move_list.moves[place], weights)
                    payoffs[used] = payoff(trial, state)
                    for feature in range(MAX_FEATURES):
                        features[used, feature] = move_list.features[place, feature]
                    used += 1
            explores = random_fraction(rng) < EXPLORATION
            apply(
                state,
                move_list.moves[random_below(rng, move_list.listed)] if explores else best_move(move_list, weights),
            )
    return used


def improve_choices(states: Array, weights: Weights, rng: np.random.Generator, moves: int, keep: float) -> None:
    """One round of policy iteration, for every row that the deals call on. `keep` averages with the old."""
    room = 10 * min(moves, 14) * len(states)
    groups, features, payoffs = (
        np.zeros((room, 2), np.int64),
        np.zeros((room, MAX_FEATURES), np.float32),
        np.zeros(room),
    )
    used = try_options(states, weights, int(rng.integers(2**63)), moves, groups, features, payoffs)
    firsts = np.flatnonzero(groups[:used, 1])
    row_of_option = np.repeat(groups[firsts, 0], groups[firsts, 1])
    for row in np.unique(row_of_option):
        chosen = np.flatnonzero(row_of_option == row)
        sizes = groups[firsts[groups[firsts, 0] == row], 1]
        old = weights.rows[row, :MAX_FEATURES].astype(float)
        weights.rows[row, :MAX_FEATURES] = keep * old + (1 - keep) * best_softmax(
            features[chosen], payoffs[chosen], sizes, old
        )


def best_softmax(features: Array, payoffs: Array, sizes: Array, old: Array) -> Array:
    """The weights near `old` whose soft choice among each group of options pays most."""
    starts = np.cumsum(sizes) - sizes
    advantages = payoffs - np.repeat(np.add.reduceat(payoffs, starts) / sizes, sizes)
    if not advantages.any():
        return old
    advantages /= advantages.std() * len(sizes)
    trust = TRUST + 0.5 / len(sizes)

    def loss(weights: Array) -> tuple[float, Array]:
        merits = features @ weights.astype(np.float32)
        odds = np.exp(merits - np.repeat(np.maximum.reduceat(merits, starts), sizes))
        shares = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        expected = np.add.reduceat(shares * advantages, starts)
        slope = (shares * (advantages - np.repeat(expected, sizes))).astype(np.float32) @ features
        step = weights - 0.9 * old
        return trust * step @ step - expected.sum(), 2 * trust * step - slope

    return minimize(loss, old, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x


def fit_ascenseur(weights: Weights, rng: np.random.Generator, scale: float, keep: float) -> None:
    def deals(players: int, number: float) -> Array:
        """Rounds of every size, with both decks, and some without trumps."""
        mix = [(Ascenseur(players=players), None, 0.7), (Ascenseur(players=players, deck=32), None, 0.14)]
        mix += [(Ascenseur(players=players, max_cards=k, no_trump_at_max=True), k, 0.04) for k in (1, 3, 5, 7)]
        seed = int(rng.integers(2**62))
        return np.concatenate(
            [states_of(game.batch(int(number * share), seed + i, k)) for i, (game, k, share) in enumerate(mix)]
        )

    every_table = np.concatenate([deals(players, 20_000 * scale) for players in range(3, 8)])
    improve_choices(rng.permutation(every_table), weights, rng, 60, keep)
    for players in range(3, 8):  # bets are few, so they get deals of their own
        improve_choices(rng.permutation(deals(players, 30_000 * scale)), weights, rng, players, keep)


@kernel
def force_contracts(states: Array, weights: Weights, key: int, kinds: Array, least: float, loose: float) -> None:
    """Give each deal to the first seat whose hand might make the kind of game wanted, and declare it."""
    rng = scratch(Rng)
    rng.key = key
    for row in range(len(states)):
        state, kind, seat = states[row], kinds[row], random_below(rng, 3)
        if kind <= CLUBS:
            for suit in range(CLUBS + 1):
                if count(state.hands[seat] & TRUMPS[suit]) > count(state.hands[seat] & TRUMPS[kind]):
                    kind = suit
        hand, from_hand = state.hands[seat], random_fraction(rng) < 0.25
        odds = log_odds_of(kind, hand, 0, seat, rows.FROM_HAND if from_hand else rows.BEFORE_PICKUP, weights)
        if not is_worth_a_look(state, kind, hand) or odds < least:
            continue
        state.phase, state.to_move, state.declarer, state.bid = CHOOSING, seat, seat, 18
        if not from_hand:
            apply(state, PICKUP)
            skat, _ = best_discards(state, kind, weights)
            if random_fraction(rng) < loose:  # the valuation has to learn what bad discards cost
                spare = state.hands[seat] & ~TRUMPS[kind] | skat
                skat = pick_several(rng, spare, 2)
            apply(state, lowest(skat))
            apply(state, highest(skat))
        is_open = kind == NULL and loose == 0 and random_fraction(rng) < 0.3
        apply(state, DECLARE[kind, HAND * from_hand | OUVERT * is_open])


@kernel
def finish(states: Array, weights: Weights, results: Array) -> None:
    """Play the deals out, and note whether each declarer won, and with how many points."""
    for row in range(len(states)):
        state = states[row]
        play_out(state, heuristic_move(state, weights), weights)
        if state.declarer != NOBODY:
            results[row, 0], results[row, 1] = declarer_score(state) > 0, card_points(state, state.declarer)


@kernel
def hand_features(
    kinds: Array, hands: Array, skats: Array, seats: Array, stage: int, unit: Weights, out: Array
) -> None:
    """Valuations are linear, so with one weight set to 1 they give that weight's feature."""
    for row in range(len(out)):
        out[row] = log_odds_of(kinds[row], hands[row], skats[row], seats[row], stage, unit)


def fit_valuation(
    weights: Weights, stage: int, kinds: Array, hands: Array, skats: Array, seats: Array, outcomes: Array
) -> None:
    stages_rows = np.array(
        [rows.HAND_VALUES + rows.row_for(kind, stage) for kind in range(NULL)] + [rows.NULL_VALUES + stage]
    )
    for row in np.unique(stages_rows[kinds]):
        chosen = stages_rows[kinds] == row
        columns = [column[chosen].astype(np.int64) for column in (kinds, hands, skats, seats)]
        features, unit = np.zeros((weights.rows.shape[1], chosen.sum())), Weights.zeroed()
        for feature in range(len(features)):
            unit.rows[row] = np.arange(len(features)) == feature
            hand_features(*columns, stage, unit, features[feature])
        # Hands that are no longer tried keep the weights that ruled them out.
        old = weights.rows[row].astype(float)
        fitted, ridge = old.copy(), 2.0
        for _ in range(8):  # Newton's method
            chances = 1 / (1 + np.exp(-fitted @ features))
            slope = features @ (outcomes[chosen] - chances) - ridge * (fitted - old)
            curvature = (features * (chances * (1 - chances))) @ features.T + ridge * np.eye(len(features))
            step = np.linalg.solve(curvature, slope)
            fitted += step / max(1, np.abs(step).max())
        weights.rows[row] = fitted


def contracts(weights: Weights, rng: np.random.Generator, deals: int, least: float, loose: float) -> Array:
    """About `deals` declared games of each kind."""
    game, found = Skat(scoring="seeger", saxon_spitze=True), []
    for kind in (CLUBS, GRAND, SAXON, NULL):
        wanted = deals
        for _ in range(60):
            states = game.batch(2 * deals, int(rng.integers(2**63)))._states
            force_contracts(states, weights, int(rng.integers(2**63)), np.full(len(states), kind), least, loose)
            found.append(states[states["declarer"] != NOBODY][:wanted])
            if not (wanted := wanted - len(found[-1])):
                break
    return np.concatenate(found)


def fit_skat(weights: Weights, rng: np.random.Generator, scale: float, keep: float) -> None:
    def played(states: Array) -> tuple[Array, Array, Array]:
        results = np.zeros((len(states), 2), np.int64)
        finish(states, weights, results)
        declared = states["declarer"] != NOBODY
        return states[declared], results[declared, 0], results[declared, 1]

    def fit(stage: int, states: Array, seats: Array, outcomes: Array, chosen: Array) -> None:
        at = np.arange(len(states)), seats
        hands = states["dealt"][at] if stage == rows.BEFORE_PICKUP else states["hands"][at] | states["played_by"][at]
        skats = states["laid"][at] * (stage != rows.BEFORE_PICKUP)
        fit_valuation(weights, stage, *(column[chosen] for column in (states["kind"], hands, skats, seats, outcomes)))

    states, won, points = played(contracts(weights, rng, int(120_000 * scale), -2.0, 0.4))
    fit(rows.AFTER_DISCARD, states, states["declarer"], won, states["takers"] != 0)
    fit(rows.MAKES_SCHNEIDER, states, states["declarer"], points >= 90, states["kind"] != NULL)
    states, won, _ = played(contracts(weights, rng, int(120_000 * scale), -2.0, 1e-9))
    fit(rows.BEFORE_PICKUP, states, states["declarer"], won, states["takers"] != 0)
    fit(rows.FROM_HAND, states, states["declarer"], won, states["takers"] == 0)

    ramsch = Skat(ramsch=True, durchmarsch=True).batch(int(15_000 * scale), int(rng.integers(2**63)))
    for _ in range(3):
        ramsch.play(np.arange(len(ramsch)), np.full(len(ramsch), PASS))
    improve_choices(states_of(ramsch), weights, rng, 30, keep)
    improve_choices(rng.permutation(contracts(weights, rng, int(30_000 * scale), 0.0, 0.0)), weights, rng, 30, keep)

    # A defender judges the games that come out of real auctions.
    game = Skat(scoring="seeger", saxon_spitze=True)
    states, won, points = played(game.batch(int(200_000 * scale), int(rng.integers(2**63)))._states)
    defenders = (states["declarer"] + rng.integers(1, 3, len(states))) % 3
    fit(rows.DEFENCE_WINS, states, defenders, 1 - won, states["kind"] < NULL)
    fit(rows.DEFENCE_ESCAPES, states, defenders, points < 90, states["kind"] < NULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=list(WEIGHTS_FILES))
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--scale", type=float, default=1.0, help="of the number of deals")
    parser.add_argument("--out", type=Path, help="by default the package's own weights.json")
    arguments = parser.parse_args()
    shipped, weights, rng = WEIGHTS_FILES[arguments.game], Weights.zeroed(), np.random.default_rng(0)
    weights.version = shipped.version
    fit = {"skat": fit_skat, "ascenseur": fit_ascenseur}[arguments.game]
    for done in range(arguments.rounds):
        is_late = done >= arguments.rounds // 2  # small quick steps first, then large samples, averaged
        fit(weights, rng, arguments.scale * (1 if is_late else 0.3), 0.4 * is_late)
        print(f"round {done + 1} of {arguments.rounds}", flush=True)
    WeightsFile(arguments.out or shipped.path, shipped.layout, shipped.version).save(weights)


if __name__ == "__main__":
    main()
