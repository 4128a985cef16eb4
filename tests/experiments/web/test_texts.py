"""Every text is there in all three languages. The browser's tests also fail on any that a page misses."""

import json
import re

import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT, positions
from tricklab.experiments.web.games import FACES
from tricklab.experiments.web.pages import STATIC
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.games.ascenseur.sheet import working_steps
from tricklab.simulator.games.skat.position import list_entry
from tricklab.simulator.games.skat.state import as_rules
from tricklab.simulator.model.aids import HINT, KINDS
from tricklab.simulator.model.internals import narrator_of, spec_of

FILES = [json.loads(file.read_text(encoding="utf-8")) for file in (STATIC / "texts").iterdir()]
TEXTS = {key: texts for file in FILES for key, texts in file.items()}
SCRIPTS = "".join(file.read_text(encoding="utf-8") for file in STATIC.rglob("*.js"))


def said(step):
    """The key of a step of a working. Its English text must come to the simulator's own, but for the signs."""
    key, plain = f"working.{step.code}", str.maketrans("×−", "x-")
    shown = TEXTS[key][0].format(**step.values).translate(plain).lower()
    assert shown.replace("card ", "").replace("pushed", "push") == step
    return key


def test_each_text_has_three_languages_with_the_same_blanks():
    assert len(TEXTS) == sum(map(len, FILES))
    for key, texts in TEXTS.items():
        blanks = [sorted(set(re.findall(r"\{\w+\}", text))) for text in texts]
        assert (len(texts), all(texts), blanks) == (3, True, [blanks[0]] * 3), key
        assert len(re.sub(r"\{\w+\}", "", texts[0])) < 25 or len(set(texts)) == 3, key


def test_every_key_that_the_pages_or_the_server_can_name_has_a_text():
    server = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "experiments/web").glob("*.py"))
    keys = set(re.findall(r'\bt\(\s*"([^"]+)"', SCRIPTS))
    keys |= {f"error.{code}" for code in re.findall(r'Refusal\(\s*"(\w+)"', server)}
    source = (file for layer in ("simulator", "experiments") for file in (ROOT / layer).rglob("*.py"))
    codes = {x for file in source for x in re.findall(r'\.coded\(\s*"(\w+)"', file.read_text(encoding="utf-8"))}
    keys |= {f"error.{code}" for code in codes}
    keys |= {f"news.{kind}" for kind in KINDS if kind != HINT}
    for option in (option for face in FACES.values() for option in face.options() + face.paper_options()):
        keys |= {f"rule.{option['name']}", f"rule.{option['name']}.about"}
        keys |= {f"value.{choice}" for choice in option["choices"] or () if isinstance(choice, str)}
    keys |= {f"skat.ask.{phase}" for phase in spec_of(Skat()).phases[:-1]}
    words = {word for move in Skat.move_words[32:] for word in move.split() if not word.isdecimal()}
    keys |= {f"{'suit' if word in ('clubs', 'spades', 'hearts', 'diamonds') else 'skat'}.{word}" for word in words}
    assert len(keys) > 250
    assert keys - TEXTS.keys() == set()


@pytest.mark.parametrize("rules", [{"scoring": "seeger", "ramsch": True}, EVERY_HOUSE_RULE])
def test_every_step_of_a_skat_working_and_every_aim_of_a_hint_has_a_text(rules):
    game, keys = Skat(**rules | {"length": 400}), set()
    for deal in positions(game, 1, deals=400):
        if deal.is_over:
            keys |= {said(step) for step in list_entry(deal).working_steps(as_rules(game))}
        elif deal.phase == "play" and not any(deal.tricks):
            keys.add(f"hint.{narrator_of(game).success(deal.view(deal.seat_to_move))}")
    assert len(keys) > 15
    assert keys - TEXTS.keys() == set()


def test_every_step_of_an_ascenseur_working_has_a_text():
    games = [Ascenseur(), Ascenseur(**EVERY_VARIANT), *(Ascenseur(per_trick_on_miss=1, miss_penalty=n) for n in (0, 2))]
    steps = [step for game in games for bet in (0, 2) for taken in (0, 2) for step in working_steps(game, bet, taken)]
    assert set(map(said, steps)) - TEXTS.keys() == set()
