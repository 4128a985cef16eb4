"""What a browser is sent of a match, as plain data. People are numbered as players here, and never by seat.

A deal in progress is described from one seat's view or from what all seats see, so no hidden card can get in.
"""

from collections.abc import Sequence
from statistics import mode

from tricklab.simulator import Deal, IllegalMove, View
from tricklab.simulator.drawing.scene import Scene, Trick
from tricklab.simulator.model.aids import STAND_IN
from tricklab.simulator.model.position import Position
from tricklab.simulator.model.scenes import scene_of

from ..analysis.advice import Advice
from ..analysis.review import Reviewer, Subject
from ..table.session import Aided, Event, Moved, Snapshot, TrickTaken
from .face import Json
from .games import FACES

_REVIEW_WORLDS, _MOVES_MARKED, _COST_WORLDS = 512, 5, 128


def _trick(trick: Trick, players: Sequence[int]) -> Json:
    cards = [[players[seat], card] for seat, card in trick.cards.items()]
    return {"cards": cards, "winner": None if trick.winner is None else players[trick.winner]}


def _table(scene: Scene, position: Position) -> Json:
    """The cards come from the scene. Of the position, only what everyone knows is read."""
    players, game, tricks = position.players, position.game, position.tricks
    finished = [trick for trick in scene.tricks if trick.winner is not None]
    return {
        "number": position.deal_number,
        "phase": position.phase,
        "dealer": (position.deal_number - 2) % game.players,
        "seats": [
            {"player": players[at], "cards": seat.cards, "tricks": tricks[at]} for at, seat in enumerate(scene.seats)
        ],
        "to_move": None if scene.to_move is None else players[scene.to_move],
        "calls": [[players[seat], move] for (seat, _), move in zip(position.history, scene.calls, strict=False)],
        "trick": _trick(scene.tricks[-1], players)["cards"] if len(scene.tricks) > len(finished) else [],
        "last_trick": _trick(finished[-1], players) if finished else None,
        "facts": FACES[game.name].facts(position),
    }


def _trumps_in(snapshot: Snapshot, view: View) -> list[str]:
    """Return those of a seat's cards that stand first in its hand as trumps, for a page that sorts the others."""
    trumps = FACES[view.game.name].sorted_as_trumps(view)
    return [card for card in snapshot.scene.seats[view.seat].cards if card and trumps >> view.game.move_code(card) & 1]


def deal_in_progress(snapshot: Snapshot, deal: Deal) -> Json:
    """Return the table as a snapshot's person sees it. A spectator gets the public facts of the first seat's view."""
    view = snapshot.view
    own = {} if view is None else FACES[view.game.name].own_facts(view) | {"trumps": _trumps_in(snapshot, view)}
    return _table(snapshot.scene, view or deal.view(0)) | {"legal": snapshot.legal_moves, "own": own}


def with_losing_card(deal: Json, card: str) -> Json:
    """Return a table on which the player to move has played a card that will end the deal."""
    seats = [seat | {"cards": list(seat["cards"])} for seat in deal["seats"]]
    held = next(seat["cards"] for seat in seats if seat["player"] == deal["to_move"])
    held.remove(card if card in held else None)
    trick = [*deal["trick"], [deal["to_move"], card]]
    return deal | {"seats": seats, "trick": trick, "to_move": None, "legal": [], "is_lost": True}


def hint_of(advice: Advice) -> Json:
    """Return the reason for a hint. Its two best choices are each a list of moves, such as two discards and a game."""
    found = advice.to_dict()
    rows = found.get("discards") or found["moves"]
    choices = [[row["move"]] if "move" in row else [*row["discard"].split(), row["game"]] for row in rows[:2]]
    best, second, *_ = *([move for move in choice if move] for choice in choices), None
    return found["grounds"] | {"best": best, "second": second, "limit": advice.bid_limit}


def cost_of_giving_up(snapshot: Snapshot) -> Json:
    """Return what a person would most likely score by giving up, and whether cards that they can't see bear on it."""
    if (view := snapshot.view) is None:
        raise IllegalMove("you sit this deal out")
    worlds = [view.sample(seed) for seed in range(_COST_WORLDS)]
    for world in worlds:
        world.give_up(view.seat)
    scores = [world.scores[view.seat] for world in worlds]
    return {"score": mode(scores), "is_certain": len(set(scores)) == 1}


def open_deal(deal: Deal) -> Json:
    """Return the table with all its cards: for a deal that is over, or an earlier point of one."""
    return _table(scene := scene_of(deal), deal) | {"legal": [], "own": {}, "aside": scene.aside[1]}


def news_of(events: Sequence[Event]) -> list[Json]:
    """Return the events that a page announces. The others show in the state."""
    news: list[Json] = []
    for event in events:
        match event:
            case Moved(player, move):
                news.append({"kind": "move", "player": player, "move": move})
            case TrickTaken(player, _):
                news.append({"kind": "trick", "player": player})
            case Aided(player, kind):
                news.append({"kind": kind, "player": player})
    return news


def replay_of(deal: Deal) -> Json:
    """Return a finished deal's moves, and its open table before each and after the last."""
    step, steps = deal.before(1), []
    for move in deal.moves:
        steps.append(open_deal(step))
        step.play(move)
    steps.append(open_deal(deal))
    return {"moves": [[deal.players[seat], move] for seat, move in deal.history], "steps": steps}


def costliest_moves(deal: Deal) -> list[Json]:
    """Return the few decisions of a finished deal that cost most, of those that the player could have made better."""
    rows = Reviewer(None, _REVIEW_WORLDS, 0, None).decisions(Subject.of(deal.deal_number, deal, None))
    own = (row for row in rows if row["verdict"] == "mistake" and row["player"] != STAND_IN)
    mistakes = sorted(own, key=lambda row: -row["loss"])
    return [{name: row[name] for name in ("number", "better", "loss")} for row in mistakes[:_MOVES_MARKED]]
