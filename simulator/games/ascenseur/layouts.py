"""The ways in which an Ascenseur sheet is laid out: a row for each player and round, or a row for each round."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ...support.errors import InvalidInput, quoted
from ...support.names import checked_names, distinct_names, find_name, looks_misspelt, name_key
from ...support.typed_table import (
    DASHES,
    PENALTY_WORDS,
    TOTAL_WORDS,
    Column,
    Table,
    TypedRow,
    as_number,
    folded,
    vocabulary,
)
from .tally import MAX_NAMES, OUT

NEEDED = "the columns must include round, player, bet, tricks, or a bet and the tricks under each player's name"

_OWN = (
    vocabulary(
        {
            "bet": "bets, bid, bids, call, prediction, pari, paris, annonce, annonces, annoncé, annoncés, "
            "contrat, mise, ansage, ansagen, angesagt, tipp, gebot, vorhersage",
            "tricks": "trick, taken, tricks taken, tricks won, won, made, got, pli, plis, plis faits, faits, "
            "réalisé, réalisés, levées, stich, stiche, gemacht, erhalten, bekommen",
            "score": "scores, points, pts, punkte, pkt, résultat, result, ergebnis",
        }
    )
    | TOTAL_WORDS
    | PENALTY_WORDS
)
_SHARED = vocabulary(
    {
        "round": "rounds, deal, no, nr, number, manche, manches, tour, donne, runde, spiel",
        "cards": "card, hand size, number of cards, cartes, carte, nb cartes, nombre de cartes, karten, kartenzahl",
        "player": "players, name, joueur, joueurs, joueuse, nom, spieler, spielerin",
        "dealer": "donneur, donneuse, geber",
    }
)
_OUT_WORDS = vocabulary({OUT: "absent, away, left, gone, absente, parti, partie, sorti, abwesend, weg, raus, pause"})
_DERIVED = {"forbidden", "weight", "winner"}  # our own CSV has these too
_LINKS = {"s", "de", "d", "von", "of"}  # as in "Anna's bet" and "plis d'Anna"


@dataclass
class Round:
    """A round as it was typed: a row of cells for each player who has one, by player."""

    first: TypedRow
    own: dict[int, TypedRow] = field(default_factory=dict)


@dataclass
class Arrangement:
    """One way of understanding a table. A row of totals is kept with the number of rounds before it."""

    names: Sequence[str]
    rounds: list[Round]
    totals: list[tuple[int, int, TypedRow]]  # also with its player


def is_out(cell: str) -> bool:
    """Tell whether a cell says that its player is not at the table."""
    return folded(cell) in _OUT_WORDS


def is_heading(label: str) -> bool:
    """Tell whether a cell could stand in the header."""
    return label == "#" or folded(label) in _SHARED or _split_label(label)[1] is not None


def _split_label(label: str) -> tuple[str, str | None]:
    """Split a heading such as "Anna bet" or "Plis (Anna)" into a name and a kind of number."""
    if folded(label) in _OWN:
        return "", _OWN[folded(label)]
    words = label.translate(str.maketrans("_():/[]", "       ")).replace("'", "' ").replace("\u2019", "\u2019 ").split()
    words = [x for word in words for x in (word.rsplit("-", 1) if folded(word.rpartition("-")[2]) in _OWN else [word])]
    for size in (2, 1):
        for kind, name, at in ((words[-size:], words[:-size], -1), (words[:size], words[size:], 0)):
            if name and folded(" ".join(kind)) in _OWN:
                name = [word for word in name if word.strip("-\N{EN DASH}")] or name
                if len(name) > 1 and folded(name[at]) in _LINKS and name[at][0].islower():
                    del name[at]
                joined = " ".join(name).replace("' ", "'").replace("\u2019 ", "\u2019")
                return joined.rstrip("'\u2019"), _OWN[folded(" ".join(kind))]
    return label, None


def arrangements(table: Table) -> list[Arrangement]:
    """Return the ways of reading a table, the likeliest first: two, if its pairs of columns are not named."""
    shared: dict[str, Column] = {}
    for column in table.columns:
        name = "round" if column.label == "#" else _SHARED.get(folded(column.label))
        if name is not None and shared.setdefault(name, column) != column:
            raise InvalidInput(f"the header in row {table.header_row} has the column {name} twice")
    table.assign(shared)
    rest = [column for column in table.columns if column not in shared.values()]
    if "player" in shared:
        return [_by_player(table, shared, rest)]
    return _by_round(table, shared, rest)


def _pass_over(table: Table, used: Sequence[Column], present: Sequence[str]) -> None:
    derived = [column for column in table.columns if folded(column.label) in _DERIVED]
    absent = {text: word for text, word in (_OWN | _SHARED).items() if word not in present and len(text) > 4}
    table.pass_over(
        [*used, *derived],
        absent,
        lambda cell: folded(cell).partition(" ")[0] in ("bonus", "malus", "penalty", "penalite", "strafe"),
    )


def _by_player(table: Table, shared: dict[str, Column], rest: Sequence[Column]) -> Arrangement:
    own: dict[str, Column] = {}
    for column in rest:
        if (kind := _OWN.get(folded(column.label))) and own.setdefault(kind, column) != column:
            raise InvalidInput(f"the header in row {table.header_row} has the column {kind} twice")
    has = {"round": shared.keys() & {"round", "cards"}, "bet": "bet" in own, "tricks": own.keys() - {"bet", "penalty"}}
    if not has["bet"] or not has["round"] or not has["tricks"]:
        raise table.lack([name for name in has if name not in own and (name == "tricks" or not has[name])], NEEDED)
    _pass_over(table, [*shared.values(), *own.values()], [*shared, *own])
    table.assign(own)
    groups: list[list[TypedRow]] = []
    sums: list[tuple[int, TypedRow]] = []
    key = "round" if "round" in shared else "cards"
    for row in table.rows:
        # Merged cells leave the round blank after its first row, and so the word "total" too.
        if row.is_total or (
            sums and sums[-1][1].number == row.number - 1 and not row.text(key) and not row.text("bet")
        ):
            sums.append((len(groups), row))
        elif not groups and as_number(row.text(key)) is None:
            raise InvalidInput(f"row {row.number}: {key} must be a whole number, not {quoted(row.text(key))}")
        elif (
            not groups
            or (row.text(key) and as_number(row.text(key)) != as_number(groups[-1][0].text(key)))
            or _begins_again(row, groups[-1], key)
        ):
            groups.append([row])
        else:
            groups[-1].append(row)
    if not groups:
        raise InvalidInput(f"there are no rounds under the header in row {table.header_row}")
    groups = _regrouped(groups) if key == "round" else groups
    names = _names_in(groups)
    rounds = [Round(rows[0]) for rows in groups]
    for number, (found, rows) in enumerate(zip(rounds, groups, strict=True), 1):
        for row in rows:
            with row.blamed():
                if row.text("player") or row.text("bet") or row.text("tricks"):
                    earlier = found.own.setdefault(find_name(row.text("player"), names), row)
                    if earlier is not row:
                        raise InvalidInput(f"this player is already in row {earlier.number} for round {number}")
    totals = []
    for before, row in sums:
        if row.text("player") and folded(row.text("player")) not in TOTAL_WORDS:
            with row.blamed():
                totals.append((before, find_name(row.text("player"), names), row))
    return Arrangement(names, rounds, totals)


def _begins_again(row: TypedRow, group: Sequence[TypedRow], key: str) -> bool:
    """Where rounds are told by their cards, two in a row may have as many."""
    return key == "cards" and len(distinct_names(x.text("player") for x in (*group, row))) == len(group)


def _regrouped(groups: list[list[TypedRow]]) -> list[list[TypedRow]]:
    """Bring each round's rows together, in a sheet that is sorted by player or has a row added at its end."""
    numbers = [as_number(rows[0].text("round")) for rows in groups]
    if len(set(numbers)) == len(numbers) and all(len(rows) > 1 for rows in groups[:-1]):
        return groups
    rows = sorted(groups, key=lambda rows: as_number(rows[0].text("round")) or 0)
    return [
        [row for part in parts for row in part]
        for _, parts in groupby(rows, lambda rows: as_number(rows[0].text("round")))
    ]


def _names_in(groups: Sequence[Sequence[TypedRow]]) -> tuple[str, ...]:
    """Return the first round's players, and those who join. Each of those sits after the one above them."""
    names: tuple[str, ...] = ()
    for row in groups[0][: MAX_NAMES + 1]:
        with row.blamed():
            names = checked_names([*names, row.text("player")])
    for rows in groups[1:]:
        here = [name_key(row.text("player")) for row in rows]
        missing = [name for name in names if name_key(name) not in here]
        for at, row in enumerate(rows):
            keys, name = list(map(name_key, names)), row.text("player")
            is_new = name and here[at] not in keys and not any(looks_misspelt(name, other) for other in missing)
            if is_new and len(names) <= MAX_NAMES:
                place = keys.index(here[at - 1]) + 1 if here[at - 1] in keys else len(names)
                with row.blamed():
                    names = checked_names([*names[:place], name, *names[place:]])
    return names


def _by_round(table: Table, shared: dict[str, Column], rest: Sequence[Column]) -> list[Arrangement]:
    own: dict[tuple[str, str], Column] = {}
    for column in rest:
        name, kind = _split_label(column.label)
        if kind is None and folded(column.group) in _OWN:  # the names stand under "bets" and under "tricks"
            kind = _OWN[folded(column.group)]
        name = name or ("" if folded(column.group) in _OWN | _SHARED else column.group)
        if name and kind and own.setdefault((name, kind), column) != column:
            raise InvalidInput(f"the header in row {table.header_row} has {name}'s {kind} twice")
    names = distinct_names(name for name, kind in own if kind == "bet")
    if names:
        choices = [own]
    else:
        pairs = _unnamed_pairs(table, rest)
        names = [first.label for first, _ in pairs]
        choices = [
            {(a.label, k): c for a, b in pairs for k, c in (("bet", a), (kind, b))} for kind in ("tricks", "score")
        ]
    if not names:
        raise table.lack(
            [
                name
                for name in ("round", "player", "bet", "tricks")
                if name not in shared and not any(_OWN.get(folded(c.label)) == name for c in rest)
            ],
            NEEDED,
        )
    names = list(checked_names(names))
    is_number = (
        not shared.keys() & {"round", "cards"}
        and not table.columns[0].label
        and table.columns[0] not in choices[0].values()
    )
    table.assign({"round": table.columns[0]} if is_number else {})
    _pass_over(
        table, [*shared.values(), *choices[0].values(), *table.columns[:is_number]], [*shared, "player", *_OWN.values()]
    )
    return [_read_rows(table, names, columns) for columns in choices]


def _unnamed_pairs(table: Table, rest: Sequence[Column]) -> list[tuple[Column, Column]]:
    """Find the names that each stand over two columns."""
    return [
        (first, second)
        for first, second in pairwise(rest)
        if first.label
        and second.label in ("", first.label)
        and second.place == first.place + 1
        and all(as_number(cell) is not None or cell in DASHES or is_out(cell) for cell in table.values(first))
    ]


def _read_rows(table: Table, names: Sequence[str], own: dict[tuple[str, str], Column]) -> Arrangement:
    columns: list[dict[str, Column]] = [{} for _ in names]
    with TypedRow(table.header_row).blamed():
        for (name, kind), column in own.items():
            columns[find_name(name, names)][kind] = column
    for name, kinds in zip(names, columns, strict=True):
        if "tricks" not in kinds and (
            not kinds.keys() - {"bet", "penalty"} or any("tricks" in others for others in columns)
        ):
            raise table.lack([f"{name}'s tricks"], NEEDED)
    rounds: list[Round] = []
    totals = []
    for row in table.rows:
        cells = [
            {"player": name} | {k: row.at(c) for k, c in kinds.items()}
            for name, kinds in zip(names, columns, strict=True)
        ]
        each = {player: TypedRow(row.number, row.raw, found) for player, found in enumerate(cells)}
        if row.is_total:
            totals += [(len(rounds), player, found) for player, found in each.items()]
        else:
            rounds.append(Round(row, each))
    return Arrangement(names, rounds, totals)
