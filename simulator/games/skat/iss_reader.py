"""Plays a record of the International Skat Server through the engine, and compares the results."""

import re
from functools import partial
from typing import Any

import numpy as np

from ...compiled.jit import kernel
from ...compiled.struct import Array, Struct, assign, copy_records, field
from ...core.contract import apply
from ...core.generic import is_legal
from ...core.state import NOBODY
from ...model.internals import spec_of
from ...model.moves import refusal
from ...model.replayed import ReplayedGame
from ...model.script import Script
from ...support.errors import IllegalMove, InvalidInput, quoted
from .auction import name_value
from .cards import DECK
from .game import Skat
from .iss_moves import ANY_BID, MOVE_OF_STEP, PLACE_SHIFT, SEAT_SHIFT, IssMoves, move_of
from .moves import BIDS, MOVE_WORDS
from .position import SkatDeal
from .scoring import announcement_has_failed, card_points, score_with_tricks
from .state import BIDDING, PLAYING, SEAT_NAMES

_START = "(;"
_TAG = re.compile(r"([A-Z][A-Z0-9]{0,7})\[([^]]*)\]")
_RESULT_FIELD = re.compile(r"\b([dvpt]):(-?\d{1,9})\b")
_RATING = re.compile(r"-?\d{1,9}(\.\d+)?")
_LOWEST_BID = BIDS[0]


class _Result(Struct):
    steps: int = field(np.int64)  # that were legal
    is_decided: int = field(np.int64)
    declarer: int = field(np.int64)
    score: int = field(np.int64)
    points: int = field(np.int64)
    tricks: int = field(np.int64)


@kernel
def _play_steps(states: Array, templates: Array, numbers: Array, results: Array) -> None:
    """`numbers` is the three hands, the skat, and then the steps."""
    state, result = states[0], results[0]
    assign(state, templates[0])
    for place in range(4):
        state.hands[place] = state.dealt[place] = numbers[place]
    result.steps = 0
    for at in range(4, len(numbers)):
        move = numbers[at] & (1 << SEAT_SHIFT) - 1
        if numbers[at] >> SEAT_SHIFT & 3 != state.to_move:
            break
        if move >= ANY_BID and state.phase == BIDDING and move - ANY_BID >= max(state.bid + 1, _LOWEST_BID):
            name_value(state, move - ANY_BID)
        elif is_legal(state, move):
            apply(state, move)
        else:
            break
        result.steps += 1
    stopped_early = state.phase == PLAYING and announcement_has_failed(state)
    result.is_decided, result.declarer = state.to_move == NOBODY or stopped_early, state.declarer
    result.score = result.points = result.tricks = 0
    if result.is_decided and state.declarer != NOBODY:
        result.points, result.tricks = card_points(state, state.declarer), state.tricks[state.declarer]
        # Tricks that were never played don't make the declarer schwarz.
        result.score = score_with_tricks(state, max(result.tricks, 1) if stopped_early else result.tricks)


def is_iss_record(line: str) -> bool:
    """Tell whether a line looks like a record of Skat, whole or not. Other games' servers write SGF too."""
    return _START in line and ("GM[Skat" in line or "MV[" in line)


class IssReader:
    """Replays ISS records, one at a time, in arrays that it reuses."""

    def __init__(self) -> None:
        self._game = Skat()
        self._templates = spec_of(self._game).template(0, 1)
        self._states, self._results = self._templates.copy(), np.zeros(1, _Result.dtype)
        _play_steps(self._states, self._templates, np.zeros(4, np.int64), self._results)  # compiles it

    def read(self, number: int, line: str) -> ReplayedGame:
        """Replay the record on line `number`, or raise InvalidInput with the move at fault."""
        if line.count("]MV[") > 1:
            raise InvalidInput("there is more than one game on this line")
        tags = dict(_TAG.findall(line[line.index(_START) : line.rfind("]") + 1]))  # a client's log has words before it
        if tags.get("GM", "Skat").lower() != "skat":
            raise InvalidInput(f"this is a record of {quoted(tags['GM'])}, not of Skat")
        if "MV" not in tags or "R" not in tags:
            raise InvalidInput(f"the record is cut short or lacks the tag {'R' if 'MV' in tags else 'MV'}")
        moves = IssMoves(tags["MV"].split(), one_resignation_ends=tags.get("PC") == "ISS2")
        moves.read()
        _play_steps(self._states, self._templates, np.array(moves.hands + moves.steps), self._results)
        steps, is_decided, declarer, *ours = self._results.item(0)
        if steps < len(moves.steps):
            step = moves.steps[steps]
            raise InvalidInput(f"{moves.describe(step >> PLACE_SHIFT)}: {self._why_refused(step)}")
        if not is_decided and moves.ending is None:
            raise InvalidInput(f"the record stops after move {len(moves.tokens) // 2 - 1}, before the game is over")

        recorded = {name: int(value) for name, value in _RESULT_FIELD.findall(tags["R"])}
        if tags["R"].strip() == "passed":
            recorded = {"d": NOBODY, "v": 0}
        score, points, tricks = ours if is_decided else (recorded.get(name) for name in "vpt")
        game_id = tags.get("ID")
        summary: dict[str, Any] = {
            "id": int(game_id) if game_id and game_id.isdecimal() and len(game_id) < 19 else game_id,
            "ended": moves.ending if not is_decided else "passed" if declarer == NOBODY else "played",
            "declarer": None if declarer == NOBODY else declarer,
            "score": score,
            "points": points,
            "tricks": tricks,
            "recorded_score": recorded.get("v"),
        }
        compared = zip("dvpt", ("declarer", "score", "points", "tricks"), (declarer, *ours), strict=True)
        differences = [
            f"{what} {value}, but the record says {recorded[name]}"
            for name, what, value in (compared if is_decided else ())
            if recorded.get(name, value) != value
        ]
        names = [tags["P0"], tags["P1"], tags["P2"]] if tags.keys() >= {"P0", "P1", "P2"} else None
        disagreement = "; ".join(differences) or None
        ratings = [float(text) if _RATING.fullmatch(text := tags.get(tag, "")) else None for tag in ("R0", "R1", "R2")]
        rebuild, source = partial(self._deal_of, moves), (self._game, partial(self._script_of, moves))
        return ReplayedGame(number, summary, disagreement, rebuild, names, moves.shown_after, ratings, source)

    def _script_of(self, moves: IssMoves) -> Script:
        start = copy_records(self._templates)
        start["hands"] = start["dealt"] = moves.hands
        return Script(start, MOVE_OF_STEP[np.array(moves.steps, np.int64) & (1 << SEAT_SHIFT) - 1])

    def _why_refused(self, step: int) -> str:
        deal, move = SkatDeal(self._game, self._states), move_of(step)
        if deal.seat_to_move is None:
            return "the game is already over"
        if deal.seat_to_move != step >> SEAT_SHIFT & 3:
            return f"it is the turn of seat {deal.seat_to_move} ({SEAT_NAMES[deal.seat_to_move]})"
        if move is None:
            return (
                f"a bid must be at least {max(deal.bid + 1, _LOWEST_BID)}" if deal.phase == "bid" else "no bid is due"
            )
        return str(refusal(deal, move))

    def _deal_of(self, moves: IssMoves) -> SkatDeal:
        *hands, skat = map(DECK.text, moves.hands)
        deal = self._game.deal(hands=hands, skat=skat)
        for step in moves.steps:
            move = move_of(step)
            if move is None:
                raise IllegalMove(
                    f"{moves.describe(step >> PLACE_SHIFT)}: a deal can't hold a bid that is no game's value"
                )
            spec_of(self._game).play_recorded(deal, MOVE_WORDS[move])
        return deal
