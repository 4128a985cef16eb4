"""Which decisions of a recorded game cost most, and whether the player could have known."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tricklab.agents.core.agent import Agent
from tricklab.agents.core.registry import support_of
from tricklab.agents.loading import build_belief
from tricklab.agents.search.belief import Belief
from tricklab.simulator import Deal, InvalidInput, Match, ReplayedGame, View
from tricklab.simulator.compiled.rng import root_key
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.kernels import typical_scores
from tricklab.simulator.model.aids import STAND_IN, stand_in_moves
from tricklab.simulator.model.game import MAX_SEED
from tricklab.simulator.model.internals import deals_of, narrator_of, states_of
from tricklab.simulator.model.match import names_by_seat
from tricklab.simulator.model.moves import HIDDEN_WORD, play_all
from tricklab.simulator.support.errors import quoted, whole_number
from tricklab.simulator.support.files import FilePath
from tricklab.simulator.support.names import name_key

from ..data.archive import intact_deals
from ..support.workers import MAX_WORKERS, checked_workers, in_order
from .games import adviser_for
from .trials import Judge, batches, checked_worlds, interval, judge_for, outcomes, plan_outcomes, unseen_reach

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_WORLDS = 1024
COLUMNS = "number seat player phase move verdict better loss low high open_best open_loss".split()  # noqa: SIM905
_MOST_MOVES, _CHALLENGERS, _GLANCE = 12, 2, 16  # a glance takes one in so many of the worlds
_MISTAKE, _HINDSIGHT = 0.05, 0.3  # the least losses that count, as shares of a typical score


@dataclass(frozen=True)
class Subject:
    """A game to review."""

    id: Any
    deal: Deal
    names: Sequence[str]
    shown_after: int | None = None  # moves, when somebody showed their cards out of turn

    @classmethod
    def of(cls, game_id: Any, deal: Deal, names: Sequence[str] | None) -> Subject:
        """Return a subject, with the seats' own names where the players have none."""
        return cls(game_id, deal, names or [narrator_of(deal.game).seat_name(seat) for seat in range(deal.game.seats)])

    @classmethod
    def recorded(cls, game: ReplayedGame, deal: Deal) -> Subject:
        """Return the subject for a game from a file."""
        deal = adviser_for(deal.game).as_contested(game, deal)
        return replace(cls.of(game.summary["id"], deal, game.names), shown_after=game.shown_after)

    def view_in(self, deal: Deal) -> View:
        """Return what the seat to move knew at an earlier point of this game."""
        view = deal.view(deal.seat_to_move or 0)
        if self.shown_after is not None and len(deal.moves) >= self.shown_after and deal.phase == "play":
            adviser_for(deal.game).show_cards(view, deal)
        return view


class Reviewer:
    """Judges the decisions of games, for one player or for all."""

    def __init__(
        self,
        player: str | None,
        worlds: int,
        seed: int,
        network: FilePath | Agent | None,
        belief: str | Belief | None = None,
    ) -> None:
        if player is not None and not isinstance(player, str):
            raise InvalidInput(f"player must be a name, not {quoted(player)}")
        self.worlds, self.seed = checked_worlds(worlds), whole_number("seed", seed, 0, MAX_SEED)
        self.player, self.network = player, network
        self.belief = None if belief is None else build_belief(belief)

    def threads(self, workers: int | None) -> int:
        """Return how many threads may review at once, of those that were asked for."""
        return min(checked_workers(workers), 1 if self.belief and not self.belief.thread_safe else MAX_WORKERS)

    def seats_in(self, subject: Subject) -> list[int]:
        """Return the seats of a game that are to be reviewed."""
        return [seat for seat, name in enumerate(subject.names) if self._wants(name)]

    def _wants(self, name: str) -> bool:
        return self.player is None or name_key(self.player) == name_key(name)

    def decisions(self, subject: Subject) -> list[dict[str, Any]]:
        """Return a row for each move that had an alternative. A stand-in's moves are not the player's."""
        judge = judge_for(subject.deal.game, self.network, self.belief)
        deal, rows = subject.deal.before(1), []
        by_stand_in = stand_in_moves(subject.deal.aids, [seat for seat, _ in subject.deal.history])
        for number, (seat, move) in enumerate(subject.deal.history, 1):
            name = STAND_IN if number - 1 in by_stand_in else subject.names[seat]
            if self._wants(name) and len(deal.legal_moves()) > 1:
                row = {"number": number, "seat": seat, "player": name, "phase": deal.phase, "move": move}
                judged = self._judged(judge, deal, subject.view_in(deal), _plan_from(subject.deal, number))
                rows.append(dict.fromkeys(COLUMNS) | row | judged)
            play_all(deal, [move])
        return rows

    def _judged(self, judge: Judge, deal: Deal, view: View, plan: list[int]) -> dict[str, Any]:
        game = deal.game
        known = judge.policy(states_of(view))[0].tolist() or [game.move_code(word) for word in view.legal_moves]
        others = np.array([move for move in known if move not in plan][:_MOST_MOVES], np.int64)
        scale = float(typical_scores(states_of(view))[0])
        found: dict[str, Any] = {"loss": 0.0, "open_loss": 0.0}
        if not len(others):
            return found

        # The challengers are picked in other worlds than they are measured in, or the luckiest would look too good.
        key = root_key(self.seed, f"glance at move {len(view.moves)}")
        glanced_at = judge.worlds(view, key, self.worlds // _GLANCE)
        glance = _gains(judge, [glanced_at], plan, others)[:, 0]
        if hopeful := [at for at in np.argsort(-glance)[:_CHALLENGERS] if glance[at] > _MISTAKE * scale / 2]:
            gains = _gains(judge, list(batches(judge, view, self.worlds, self.seed)), plan, others[hopeful])
            spans = (interval(gain, unseen_reach(view, self.worlds)) for gain in gains)
            (loss, low, high), better = max(zip(spans, others[hopeful], strict=True))
            if loss > 0:
                found |= {"better": game.move_words[better], "loss": loss, "low": low, "high": high}
                found["verdict"] = "mistake" if low > 0 and loss > _MISTAKE * scale else None

        # With open cards: by the solver where it applies, and else by how the network finishes this very deal.
        solved = support_of(game.name).open_card_leads(deal)
        gains = (
            _gains(judge, [states_of(deal)], plan, others)[:, 0] if solved is None else solved[others] - solved[plan[0]]
        )
        if gains.max() > 0:
            found |= {"open_best": game.move_words[others[gains.argmax()]], "open_loss": float(gains.max())}
        if gains.max() > _HINDSIGHT * scale and not found.get("verdict"):
            found["verdict"] = "hindsight"
        return found


def _plan_from(deal: Deal, number: int) -> list[int]:
    """Return the move with this number, and after a card that is laid down, what the seat goes on to do."""
    (seat, _), *_ = history = deal.history[number - 1 :]
    is_laid_down = deal.before(number + 1).view((seat + 1) % deal.game.seats).moves[-1] == HIDDEN_WORD
    plan = [deal.game.move_code(history[0][1])]
    return plan + _plan_from(deal, number + 1) if is_laid_down and history[1:] and history[1][0] == seat else plan


def _gains(judge: Judge, drawn: list[Array], plan: list[int], others: Array) -> Array:
    """Return each other move's gain over the one that was made, by [move, batch].

    The move that was made is followed up by the network or by the rest of the player's plan, whichever does better.
    """
    values = np.stack([outcomes(judge, worlds, np.r_[plan[0], others])[0] for worlds in drawn], axis=1)
    if len(plan) > 1:
        planned = [plan_outcomes(judge, worlds, plan)[0] for worlds in drawn]
        values[0] = max(values[0], np.array(planned), key=np.sum)
    return values[1:] - values[0]


def _subjects(games: Any) -> Iterator[Subject]:
    if isinstance(games, Deal):
        yield Subject.of(1, games, None)
    elif isinstance(games, Match):
        for deal in deals_of(games):
            yield Subject.of(deal.deal_number, deal, names_by_seat(games, deal))
    elif isinstance(games, str | os.PathLike):
        yield from (Subject.recorded(*recorded) for recorded in intact_deals(games))
    else:
        raise InvalidInput(f"review takes a deal, a match or the name of a file, not {quoted(games)}")


def review(
    games: Deal | Match | FilePath,
    *,
    player: str | None = None,
    worlds: int = DEFAULT_WORLDS,
    seed: int = 0,
    network: FilePath | Agent | None = None,
    belief: str | Belief | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Find the mistakes in recorded games, and tell them from moves that were wrong only in hindsight.

    Args:
        games: A deal, a match, or a file of ISS or tricklab records.
        player: A name, to review only that player's decisions.
        worlds: How many deals to sample for a doubtful move.
        seed: The seed of the sampling. The same seed gives the same result.
        network: The network that judges the moves: a run's folder, a network's file or an agent with `logits`. By
            default it is `net`.
        belief: The `Belief` from which the deals are sampled, or its name. By default it is "net".
        workers: The number of threads; by default one for each core.

    Returns:
        A row for each decision. Its `verdict` is "mistake" if the player could have found a `better` move from what
        they knew, and `loss` is then the expected cost in points. It is "hindsight" if the move was wrong only with all
        cards open. `open_best` is the best move with open cards, and `open_loss` is how many points more it gets.

    Raises:
        InvalidInput: There is no game to review, or nobody has that name.
    """
    import pandas as pd

    reviewer = Reviewer(player, worlds, seed, network, belief)

    def rows_of(subject: Subject) -> list[dict[str, Any]]:
        return [{"id": subject.id} | row for row in reviewer.decisions(subject)]

    found = list(in_order(rows_of, filter(reviewer.seats_in, _subjects(games)), reviewer.threads(workers), 2))
    if player is not None and not found:
        raise InvalidInput(f"nobody in these games is named {quoted(player)}")
    return pd.DataFrame([row for rows in found for row in rows], columns=["id", *COLUMNS])
