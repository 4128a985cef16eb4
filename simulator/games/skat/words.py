"""The words of a Skat list in English, French and German, and their translation into ours."""

import re

from ...support.errors import InvalidInput, quoted
from ...support.typed_table import folded, vocabulary
from .cards import KIND_NAMES

_WORDS = vocabulary(
    {
        "clubs": "club, trèfle, trèfles, kreuz, eichel, eicheln",
        "spades": "spade, pique, piques, pik, grün, gruen",
        "hearts": "heart, cœur, cœurs, herz, rot",
        "diamonds": "diamond, carreau, carreaux, karo, schellen",
        "null": "nul, nullspiel",
        "saxon": "saxonne, sächsische, saechsische",
        "hand": "main, handspiel",
        "ouvert": "offen, open, ouverte",
        "announced": "annoncé, annoncée, angesagt, anges, ang",
        "won": "win, wins, gagné, gagnée, gewonnen, gew",
        "lost": "loss, lose, loses, perdu, perdue, verloren, verl",
        "overbid": "surenchéri, surenchérie, überreizt, ueberreizt",
        "given": "offert, offerte, geschenkt",
        "refused": "refusé, refusée, abgelehnt",
        "passed": "pass, passed out, passed in, passé, passée, passe, non jouée, non joué, "
        "eingepasst, eingepaßt, gepasst, eingemischt",
        "with": "avec, mit",
        "without": "sans, ohne",
        "kontra": "contra, contre",
        "push": "pushed, poussé, geschoben, schieben",
        "maiden": "jungfrau, vierge",
        "spitze-lost": "spitze perdue, spitze verloren",
        **dict.fromkeys(["grand", "revolution", "ramsch", "schieberamsch", "durchmarsch", "rum", "re", "bock"], ""),
        **dict.fromkeys(["schneider", "schwarz", "spitze", "as-usual", "as-schieberamsch"], ""),
    }
)
_SIGNS = str.maketrans({"♣": " clubs ", "♠": " spades ", "♥": " hearts ", "♦": " diamonds "})
_PHRASES = re.compile("|".join([*(rf"\b{text}\b" for text in _WORDS if " " in text), r"\d+", r"[^\d ]+"]))
SCORING_WORDS = set(_WORDS.values()) - {"with", "without"}
KINDS = set(KIND_NAMES)

COLUMNS = vocabulary(
    {
        "number": "no, nr, deal, partie, donne, spiel nr, spielnummer, lfd nr",
        "dealer": "donneur, donneuse, geber",
        "player": "declarer, soloist, name, joueur, joueuse, déclarant, preneur, nom, spieler, alleinspieler",
        "game": "contract, jeu, contrat, spiel, spielart, farbe",
        "base": "base value, valeur de base, grundwert",
        "matadors": "matador, tops, spitzen, buben, mit ohne, avec sans, with without",
        "hand_matadors": "",
        "result": "outcome, résultat, ergebnis, ausgang",
        "card_points": "augen, points de cartes",
        "points": "pts, punkte, pkt",
        "value": "game value, score, valeur, valeur du jeu, wert, spielwert",
        "bid": "bids, bidding, bid value, enchère, enchères, reizwert, reizung, gereizt, reizen, gebot, gereizt bis",
        "tricks": "plis, levées, stiche",
        "extras": "zusatz, suppléments",
        "announced schneider": "schneider announced, schneider annoncé, schneider angesagt, schneider ang",
        "announced schwarz": "schwarz announced, schwarz annoncé, schwarz angesagt, schwarz ang",
    }
) | {text: word for text, word in _WORDS.items() if word not in KINDS - {"ramsch"}}
"""Our name for each heading. A word of the game heads a column of ticks, and some of them one of numbers."""


def translated(text: str) -> list[str]:
    """Return the words of a cell in our spelling. Those that we don't know stay as they are."""
    return [_WORDS.get(word, word) for word in _PHRASES.findall(folded(text.translate(_SIGNS)))]


def is_foreign(text: str) -> bool:
    """Tell whether a cell has a word that had to be translated."""
    return translated(text) != _PHRASES.findall(folded(text))


def bears_on_score(text: str) -> bool:
    """Tell whether a cell of a column that we don't know looks as if it should count."""
    words = [word for word in translated(text) if word not in ("with", "without", "x") and not word.isdecimal()]
    return bool(words) and (set(words) <= SCORING_WORDS or "kontra" in words[:3])


def matadors_in(text: str) -> str:
    """Return "with 2" and the like as a signed number. Any other text stays as it is."""
    match translated(text):
        case ["with" | "m", count] if count.isdecimal():
            return count
        case ["without" | "o", count] if count.isdecimal():
            return f"-{count}"
    return text


def game_of(words: list[str], text: str) -> str:
    """Refuse a single letter for a game, since the languages clash: K is king, Karo and Kreuz."""
    if any(len(word) == 1 and word.isalpha() for word in words):
        raise InvalidInput(f"write the game {quoted(text)} out, since a single letter has several meanings")
    return " ".join(words)
