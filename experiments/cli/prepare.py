"""The command `tricklab prepare`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from .common import complain


def prepare(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="Compile only the code for skat, or for ascenseur.  [default: both]"),
    ] = None,
) -> None:
    """Compile all of tricklab's code now, as in a container's build.

    Otherwise each part is compiled when it is first used. The code is made for this processor. To make it for any
    x86-64 with AVX2, set NUMBA_CPU_NAME=haswell and an empty NUMBA_CPU_FEATURES, both now and at run time.
    """
    from tricklab.simulator import InvalidInput, load_game
    from tricklab.simulator.compiled import progress
    from tricklab.simulator.compiled.units import cache_in_use
    from tricklab.simulator.games.registry import GAMES

    from ..exact.compiling import compile_exact
    from ..rating.match import compile_match_luck
    from ..support.compiling import STEPS, compile_steps, second_core

    games, cache = [load_game(name) for name in (GAMES if game is None else [game])], cache_in_use()
    if not cache.is_writable:
        raise InvalidInput(f"cannot write {cache.folder}, so nothing could be kept: set TRICKLAB_CACHE_DIR")
    steps = [*STEPS, "exact answers", "ratings", *["trainer"] * bool(find_spec("torch"))]
    with progress.silenced():
        for rules in games:
            with second_core(rules, list(STEPS)):
                for number, step in enumerate(steps, 1):
                    complain(f"{type(rules).__name__} {number}/{len(steps)}: {step}")
                    if step in STEPS:
                        compile_steps(rules, [step])
                    elif step == "exact answers":
                        compile_exact(rules)
                    elif step == "ratings":
                        compile_match_luck(rules)
                    else:
                        from ..training.compiling import compile_kernels

                        compile_kernels(rules)
    print(f"Ready. The compiled code is in {cache.folder}")
