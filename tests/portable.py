"""Runs all hand-written vector code, checks it against NumPy, and prints a hash of what it leads to.

With a folder as its argument, it also makes machine code for a Mac's ARM of all that it compiles, and keeps it there.
"""

import hashlib
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions
from tricklab.agents import load_agent, load_belief
from tricklab.agents.neural.agent import shipped
from tricklab.agents.neural.evaluator import NetworkEvaluator
from tricklab.agents.neural.row_sums import COLUMNS, add_rows, list_bits, multiply_rows, sum_of_squares
from tricklab.simulator import Ascenseur, Skat, ViewBatch
from tricklab.simulator.compiled import units
from tricklab.simulator.compiled.bits import squeezed
from tricklab.simulator.compiled.flags import gather, spread_word
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.model.internals import states_of


@kernel
def run_primitives(word, among, flags, rows, matrix, factors, sums, floats):
    spread_word(flags, 3, word)
    listed = list_bits(gather(flags, 3), 0, rows, 0)
    add_rows(sums[0], matrix, rows, listed, 0, -1)
    multiply_rows(sums[1], matrix, rows, factors, listed, 0)
    return squeezed(word, among), sum_of_squares(floats, len(floats))


def check_primitives(rng):
    word, among = int(rng.integers(-(2**63), 2**63)), int(rng.integers(2**32))
    matrix, factors = (rng.integers(-(2**15), 2**15, shape, np.int16) for shape in ((64, COLUMNS), 64))
    flags, sums, floats = np.zeros(70, np.int8), np.zeros((2, COLUMNS), np.int16), rng.random(96, np.float32)
    found, squares = run_primitives(word, among, flags, np.zeros(72, np.uint16), matrix, factors, sums, floats)
    is_set = word >> np.arange(64) & 1 == 1
    assert flags.tolist() == [0] * 3 + is_set.tolist() + [0] * 3
    assert (sums[0] == -matrix[is_set].sum(axis=0, dtype=np.int16)).all()
    assert (sums[1] == (matrix * factors[:, None].astype(int) >> 16)[is_set].sum(axis=0).astype(np.int16)).all()
    assert found == squeezed(word, among)
    assert np.isclose(squares, floats @ floats)
    return np.float32(squares)


def also_compile_for_arm(folder):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = llvm.Target.from_triple("arm64-apple-darwin").create_target_machine("apple-m1", opt=3)
    usual = units.machine_code

    def both(module, machine):
        copy = module.clone()
        copy.triple, copy.data_layout = arm.triple, str(arm.target_data)
        name = next(found.name for found in copy.functions if not found.is_declaration and "tricklab." in found.name)
        (folder / f"{name}.{len(units.UNITS)}.o").write_bytes(usual(copy, arm))
        return usual(module, machine)

    units.machine_code = both


def results():
    rng = np.random.default_rng(0)
    yield from (check_primitives(rng) for _ in range(200))
    for game in (Skat(**EVERY_HOUSE_RULE), Ascenseur(players=7, **EVERY_VARIANT)):
        views = [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=12) if not deal.is_over]
        yield ViewBatch.of(views).observations("extended")
        yield np.array(load_agent("net", game).act_batch(views, [0] * len(views)))
        evaluator = NetworkEvaluator(game, shipped(game.name).network)
        yield from (evaluator.policy(states_of(view))[1] for view in views)
        weights = (load_belief("net", game).weights(view) for view in views[::7])
        yield from (np.log(own).round(9) for own in weights if own is not None)


if __name__ == "__main__":
    if sys.argv[1:]:
        also_compile_for_arm(Path(sys.argv[1]))
    print(hashlib.sha256(b"".join(part.tobytes() for part in results())).hexdigest())
