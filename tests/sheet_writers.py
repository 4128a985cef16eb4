"""Writes simulated matches down as people would: in each layout, language and type of file."""

import csv
import io
import unicodedata
import zipfile

import pandas as pd

from tricklab.simulator.games.skat.cards import is_null
from tricklab.simulator.games.skat.moves import HAND, OUVERT, SCHNEIDER, SCHWARZ
from tricklab.simulator.games.skat.outcome import RamschOutcome
from tricklab.simulator.games.skat.position import list_entry
from tricklab.simulator.games.skat.state import REFUSED
from tricklab.simulator.games.skat.values import base_value, levels_reached, null_value
from tricklab.simulator.model.internals import state_of

WORDS = """round|manche|Runde;cards|cartes|Karten;player|joueur|Spieler;bet|annonce|Ansage;tricks|plis|Stiche
score|points|Punkte;total|total|Summe;dealer|donneur|Geber;game|jeu|Spiel;matadors|matadors|Spitzen;bid|enchère|Reizwert
result|résultat|Ergebnis;value|valeur|Spielwert;won|gagné|gewonnen;lost|perdu|verloren;passed|non jouée|eingepasst
with|avec|mit;without|sans|ohne;clubs|trèfle|Kreuz;spades|pique|Grün;hearts|cœur|Herz;diamonds|carreau|Karo
hand|main|Hand;announced|annoncé|angesagt;ouvert|ouvert|offen;base|valeur de base|Grundwert;no|n°|Nr."""
WORDS = {entry.split("|")[0]: entry.split("|") for entry in WORDS.replace("\n", ";").split(";")}
ENGINES = {"xlsx": "openpyxl", "ods": "odf"}
FILE_TYPES = [
    "xlsx",
    "ods",
    *(f"{code} {mark}" for code in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be") for mark in ",;\t"),
]


def speaker(language, has_accents, case):
    def say(text):
        said = " ".join(WORDS.get(word, [word] * 3)[language] for word in text.split())
        plain = (
            unicodedata.normalize("NFKD", said.replace("œ", "oe").replace("°", "o")).encode("ascii", "ignore").decode()
        )
        return case(said if has_accents else plain)

    return say


def save(rows, folder, file_type):
    path = folder / f"sheet.{file_type if ' ' not in file_type else 'csv'}"
    if " " not in file_type:
        width = max(map(len, rows))
        cells = [[None if cell == "" else cell for cell in [*row, *[""] * (width - len(row))]] for row in rows]
        pd.DataFrame(cells, dtype=object).to_excel(path, header=False, index=False, engine=ENGINES[file_type])
        return path
    text = io.StringIO()
    csv.writer(text, delimiter=file_type[-1]).writerows(rows)
    path.write_bytes(("\ufeff" * ("-be" in file_type) + text.getvalue()).encode(file_type[:-2]))
    return path


def _rounds(match):
    return [
        (row, [[row[f"{name} {x}"] for x in ("bet", "tricks", "score", "total")] for name in match.names])
        for row in match.sheet.rows
    ]


def long(match, say):
    rows = [[say(word) for word in ("round", "cards", "player", "bet", "tricks", "total")]]
    for row, own in _rounds(match):
        for place, (name, (bet, tricks, _, total)) in enumerate(zip(match.names, own, strict=True)):
            rows.append([*(["", ""] if place else [row["round"], row["cards"]]), name, bet, tricks or "", total])
    return rows + [[say("total"), "", name, "", "", total] for name, total in match.sheet.totals.items()]


def wide(match, say):
    head = [say("round"), say("cards"), *(f"{name} {say(word)}" for name in match.names for word in ("bet", "tricks"))]
    return [
        head,
        *([row["round"], row["cards"], *(x for cells in own for x in cells[:2])] for row, own in _rounds(match)),
    ]


def wide_with_two_header_rows(match, say):
    rows = [[say("cards"), *(x for name in match.names for x in (name, "", ""))]]
    rows += [["", *(say(word) for _ in match.names for word in ("bet", "tricks", "score"))]]
    rows += [[row["cards"], *(x for cells in own for x in cells[:3])] for row, own in _rounds(match)]
    return [*rows, [say("total"), *(x for total in match.totals for x in ("", "", total))]]


def wide_with_names_alone(match, say):
    head = [say("cards"), *(x for name in match.names for x in (name, ""))]
    return [head, *([row["cards"], *(x for cells in own for x in cells[:2])] for row, own in _rounds(match))]


def bets_and_running_totals(match, say):
    head = [say("cards"), *(f"{say(word)} {name}" for name in match.names for word in ("bet", "total"))]
    return [head, *([row["cards"], *(x for cells in own for x in cells[::3])] for row, own in _rounds(match))]


def _games(match):
    """For each deal: its row of the sheet, its outcome or None, its classic score and the levels that it reached."""
    for deal, row in zip(match.deals, match.sheet.rows, strict=True):
        if (outcome := list_entry(deal).outcome) is None:
            yield row, None, 0, 0
        else:
            reached = (
                0
                if is_null(outcome.kind)
                else levels_reached(match.game, outcome.terms, outcome.points, outcome.tricks)
            )
            yield row, outcome, outcome.classic_score(match.game), reached >> 6


def in_words(match, say):
    rows = [[say(word) for word in ("dealer", "player", "game", "matadors", "bid", "result", "tricks")]]
    for row, outcome, score, _ in _games(match):
        game = say(row["game"].replace("schneider", "schneider announced").replace("schwarz", "schwarz announced"))
        rest = [""] * 4
        if outcome and is_null(outcome.kind):
            rest = ["", outcome.bid, say("won" if score > 0 else "lost"), ""]
        elif outcome:
            matadors = f"{say('with' if outcome.matadors > 0 else 'without')} {abs(outcome.matadors)}"
            rest = [matadors, outcome.bid, outcome.points, outcome.tricks]
        rows.append([row["dealer"], row["player"] or "", game, *rest])
    return rows


def values_alone(match, say):
    rows = [[say(word) for word in ("dealer", "player", "value")]]
    return rows + [[row["dealer"], row["player"] or "", score or ""] for row, _, score, _ in _games(match)]


def german_list(match, say):
    """The first of its players deals first."""
    names, totals = [match.names[-1], *match.names[:-1]], dict.fromkeys(match.names, 0)
    head = "no, base, with, without, hand, schneider, announced, schwarz, announced, ouvert, bid, won, lost"
    rows = [[*map(say, head.split(", ")), *names, say("passed")]]
    for number, (row, outcome, score, reached) in enumerate(_games(match), 1):
        if outcome is None:
            rows.append([number, *[""] * (12 + len(names)), "x"])
            continue
        kind, terms, matadors = outcome.kind, outcome.terms, outcome.matadors
        base = null_value(kind, terms) if is_null(kind) else base_value(match.game, kind, terms)
        ticks = [terms & HAND, reached & 1, terms & SCHNEIDER, reached & 2, terms & SCHWARZ, terms & OUVERT]
        totals[row["player"]] += score
        own = [totals[name] if name == row["player"] else "" for name in names]
        counts = [max(matadors, 0) or "", max(-matadors, 0) or ""]
        values = [max(score, 0) or "", max(-score, 0) or ""]
        rows.append([number, base, *counts, *("x" * bool(tick) for tick in ticks), outcome.bid, *values, *own, ""])
    return rows


LAYOUTS = {
    "ascenseur": [long, wide, wide_with_two_header_rows, wide_with_names_alone, bets_and_running_totals],
    "skat": [in_words, values_alone, german_list],
}


def typed_row(deal, names):
    entry, state = list_entry(deal), state_of(deal)
    outcome, extras = entry.outcome, ["kontra", "re"][: entry.kontras] + ["push"] * entry.pushes
    row = {"player": " + ".join(names[player] for player in entry.scorers), "game": entry.game}
    if isinstance(outcome, RamschOutcome):
        row |= {"result": outcome.most_points, "tricks": outcome.tricks}
        extras += ["maiden"] * outcome.someone_took_none
    elif outcome is not None and outcome.matadors == 0:
        row["result"] = "lost" if outcome.tricks else "won"
    elif outcome is not None:
        row |= {"matadors": outcome.matadors, "hand matadors": outcome.hand_matadors, "bid": outcome.bid or ""}
        row |= {"result": "given"} if outcome.was_given else {"result": outcome.points, "tricks": outcome.tricks}
        extras += ["refused"] * int(state.offer == REFUSED) + ["spitze lost"] * (
            "spitze" in entry.game and not outcome.spitze_made
        )
    return row | {"extras": " ".join(extras)}


def rewritten(path, part, change):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(part) else old.read(name))
    return path
