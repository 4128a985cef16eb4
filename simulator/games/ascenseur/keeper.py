"""Keeps the score of an Ascenseur match that is played with real cards."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...drawing.scene import SheetRow
from ...model.sheet import ScoreSheet
from ...support.errors import InvalidInput, unknown
from ...support.files import FilePath
from ...support.names import checked_names, name_key
from ...support.typed_table import TypedRow, read_table
from .game import Ascenseur
from .sheet import forbidden_bet, round_row


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Ascenseur sheet, and return it checked and scored."""
    if names is not None:
        raise InvalidInput("an Ascenseur sheet takes its players from its first round, so it needs no names")
    rounds = _by_round(read_table(path, ("round", "player", "bet", "tricks")))
    names = _first_round_names(rounds[0])
    if options.get("players", len(names)) != len(names):
        raise InvalidInput(f"the rules say {options['players']} players, but round 1 lists {len(names)}")
    game = Ascenseur(**{**options, "players": len(names)})
    if len(rounds) > game.match_length:
        with rounds[game.match_length][0].blamed():
            raise InvalidInput(f"a match under these rules ends after round {game.match_length}")
    rows = [_read_round(game, number, names, typed, typed is rounds[-1]) for number, typed in enumerate(rounds)]
    finished = [row for row in rows if row is not None]
    return ScoreSheet(names, finished, len(finished) == game.match_length)


def _by_round(rows: Sequence[TypedRow]) -> list[list[TypedRow]]:
    rounds: list[list[TypedRow]] = []
    for row in rows:
        with row.blamed():
            number = row.whole("round", 1, 99) or len(rounds)  # merged cells leave it blank after the first
            if not 1 <= number <= len(rounds) + 1:
                raise InvalidInput(f"expected round {len(rounds) + 1} here, not {row.text('round') or 'an empty cell'}")
        if number > len(rounds):
            rounds.append([])
        rounds[number - 1].append(row)
    # A form may have been filled in with names for rounds that are still to come.
    while len(rounds) > 1 and not any(row.text("bet") or row.text("tricks") for row in rounds[-1]):
        rounds.pop()
    return rounds


def _first_round_names(rows: Sequence[TypedRow]) -> tuple[str, ...]:
    names: tuple[str, ...] = ()
    for row in rows[:8]:
        with row.blamed():
            names = checked_names([*names, row.text("player")])
    if not 3 <= len(rows) <= 7:
        raise InvalidInput(f"round 1 lists {len(rows)} players, and Ascenseur is for 3 to 7")
    return names


def _read_round(
    game: Ascenseur, number: int, names: Sequence[str], typed: Sequence[TypedRow], is_last: bool
) -> SheetRow | None:
    """None for a last round that is still being played."""
    cards, keys = game.schedule[number], [name_key(name) for name in names]
    rows: dict[int, TypedRow] = {}
    bets: dict[int, int] = {}
    tricks: dict[int, int] = {}
    for row in typed:
        with row.blamed():
            if name_key(row.text("player")) not in keys:
                raise InvalidInput(unknown("player", row.text("player"), names))
            player = keys.index(name_key(row.text("player")))
            if player in rows:
                raise InvalidInput(f"this player is already in row {rows[player].number} for round {number + 1}")
            rows[player] = row
            for column, values in (("bet", bets), ("tricks", tricks)):
                if (value := row.whole(column, 0, cards)) is not None:
                    values[player] = value
                elif not is_last:
                    raise InvalidInput(f"{column} is empty")
    dealer = (number - 1) % len(names)
    if len(bets) == len(names) and bets[dealer] == forbidden_bet(game, cards, sum(bets.values()) - bets[dealer]):
        with rows[dealer].blamed():
            raise InvalidInput(
                f"a bet of {bets[dealer]} is forbidden: "
                f"the dealer may not make the bets of round {number + 1} add up to {cards}"
            )
    with typed[-1].blamed():
        if len(rows) < len(names) and not is_last:
            absent = ", ".join(name for player, name in enumerate(names) if player not in rows)
            raise InvalidInput(f"round {number + 1} has no row for {absent}")
        if sum(tricks.values()) > cards or (len(tricks) == len(names) and sum(tricks.values()) < cards):
            each = ", ".join(f"{names[player]} {taken}" for player, taken in tricks.items())
            raise InvalidInput(
                f"the tricks of round {number + 1} add up to {sum(tricks.values())}, not {cards} ({each})"
            )
    if unbet := [player for player in tricks if player not in bets]:
        with rows[unbet[0]].blamed():
            raise InvalidInput("there are tricks, but bet is empty")
    if len(tricks) < len(names):
        return None
    return round_row(
        game, number, names, *([values[player] for player in range(len(names))] for values in (bets, tricks))
    )
