"""The examples of docs/reference/skat.md, played out."""

import itertools
import random

import pytest

from support import HANDS, SKAT, finish, forehand_plays, play, playings, skat_deal
from tricklab.simulator import IllegalMove, InvalidInput, Skat
from tricklab.simulator.games.skat.moves import BIDS
from tricklab.simulator.games.skat.position import list_entry
from tricklab.simulator.model.internals import state_of

ALONE = "pass,pass,18"
HEARTS_WITH_1 = "CJ HJ HA HT HK HQ H9 CA SA DA"
HEARTS_WITH_2 = "CJ SJ DJ HA HT HK HQ CA SA DA"
CLUBS_WITH_2 = "CJ SJ DJ CA CT CK CQ SA HA DA"
GRAND_WITH_2 = "CJ SJ CA CT SA ST HA HT DA D9"
ALL_JACKS = "CJ SJ HJ DJ HA HT CA CT SA ST"
DISCARD = "pickup,D7,D8"
DIAMONDS_WITH_1, OVERBID = "CJ HJ DA DT DK DQ D9 CA SA HA", f"20,hold,pass,pass,{DISCARD},diamonds"
SAFE_NULL, SAXON_WITH_2 = "C7 C8 C9 S7 S8 S9 H7 H8 H9 HT", "DJ HJ CJ C7 C8 S7 S8 H7 H8 H9"


def points(wanted):
    return lambda deal: deal.points == wanted and deal.tricks[0] < 10


def ramsch_points(deal):
    last_winner = int(state_of(deal).best_seat)
    return [
        taken + (120 - sum(deal.trick_points)) * (seat == last_winner) for seat, taken in enumerate(deal.trick_points)
    ]


def all_tricks(deal):
    return deal.tricks[0] == 10


@pytest.mark.parametrize(
    ("rules", "hand", "moves", "until", "score"),
    [
        ({"kontra": True}, DIAMONDS_WITH_1, f"{OVERBID},kontra,pass", points(85), -108),
        ({"kontra": True}, DIAMONDS_WITH_1, f"{OVERBID},pass,kontra,re", points(85), -216),
        ({"rum": True}, HEARTS_WITH_1, f"{ALONE},rum,D7,D8,hearts", points(75), 30),
        ({"rum": True}, HEARTS_WITH_1, f"{ALONE},rum,D7,D8,null", lambda deal: deal.tricks[0], -46),
        ({"schenken": True}, GRAND_WITH_2, f"{ALONE},{DISCARD},grand,offer,offer,accept", bool, 72),
        ({"schenken": True}, GRAND_WITH_2, f"96,hold,pass,pass,{DISCARD},grand,offer,offer,accept", bool, 72),
        ({"schenken": True}, GRAND_WITH_2, f"{ALONE},{DISCARD},grand,offer,offer,refuse", points(95), 120),
        ({"schenken": True}, GRAND_WITH_2, f"{ALONE},{DISCARD},grand,offer,offer,refuse", points(85), -240),
        ({"revolution": True}, SAFE_NULL, f"{ALONE},revolution", lambda deal: not deal.tricks[0], 92),
        ({"revolution": True}, ALL_JACKS, f"{ALONE},revolution", lambda deal: deal.tricks[0], -184),
        ({"saxon_spitze": True}, SAXON_WITH_2, f"{ALONE},{DISCARD},saxon", lambda deal: 61 <= deal.points < 90, 60),
        ({}, ALL_JACKS, f"{ALONE},{DISCARD},hearts", points(85), 70),
        ({"jack_matadors": True}, ALL_JACKS, f"{ALONE},{DISCARD},hearts", points(85), 50),
        ({"grand_base": 20}, HEARTS_WITH_1, f"44,hold,pass,pass,{DISCARD},grand", points(75), -120),
        ({"grand_ouvert_36": True}, ALL_JACKS, f"{ALONE},grand ouvert", all_tricks, 360),
        ({"grand_ouvert_36": True, "grand_base": 20}, ALL_JACKS, f"{ALONE},grand ouvert", all_tricks, 300),
        ({"schneider_doubles": True}, CLUBS_WITH_2, f"{ALONE},{DISCARD},clubs", points(75), 36),
        ({"schneider_doubles": True}, CLUBS_WITH_2, f"{ALONE},{DISCARD},clubs", points(95), 72),
        ({"schneider_doubles": True}, CLUBS_WITH_2, f"{ALONE},{DISCARD},clubs", all_tricks, 144),
        ({"free_announcements": True}, HEARTS_WITH_2, f"{ALONE},{DISCARD},hearts schneider", points(95), 50),
        ({"free_announcements": True}, HEARTS_WITH_2, f"{ALONE},{DISCARD},hearts ouvert", points(75), 40),
        ({"free_announcements": True}, HEARTS_WITH_2, f"{ALONE},{DISCARD},hearts schwarz ouvert", all_tricks, 80),
        ({}, HEARTS_WITH_1, f"{ALONE},{DISCARD},hearts", points(90), 30),
        ({"out_of_schneider_at_30": True}, HEARTS_WITH_1, f"{ALONE},{DISCARD},hearts", points(90), 20),
        ({"out_of_schneider_at_30": True}, HEARTS_WITH_1, f"{ALONE},{DISCARD},hearts", points(91), 30),
        ({"hand_not_doubled": True}, HANDS[0].replace("D7", "D9"), f"{ALONE},clubs hand", points(55), -48),
    ],
)  # fmt: skip
def test_example(rules, hand, moves, until, score):
    deal = forehand_plays(Skat(**rules), hand, "D7 D8", moves, until)
    assert deal.scores == [score, 0, 0]
    assert list_entry(deal).scores(deal.game) == deal.scores
    assert str(score) in deal.working


def test_hand_no_overbid():
    hand, moves = "HJ DJ CA CT CK CQ C9 SA HA DA", "46,hold,pass,pass,clubs hand"
    assert forehand_plays(Skat(hand_no_overbid=True), hand, "CJ D7", moves, points(74)).scores == [48, 0, 0]


@pytest.mark.parametrize(
    ("rules", "declaration", "numbers", "score"),
    [
        ({"hand_no_overbid": True}, "clubs hand", {"bid": 46, "hand_matadors": -2, "points": 50}, -96),
        ({"hand_no_overbid": True}, "clubs hand", {"bid": 50, "hand_matadors": -2}, -120),
        ({"hand_no_overbid": True}, "clubs hand", {"bid": 18, "hand_matadors": -2}, 36),
        ({"hand_not_doubled": True}, "clubs hand", {"bid": 46}, -48),
        ({"hand_not_doubled": True}, "null hand", {}, -35),
        ({"hand_not_doubled": True, "revolution": True}, "revolution", {}, -92),
        ({"out_of_schneider_at_30": True}, "hearts", {"points": 30}, -60),
        ({"out_of_schneider_at_30": True}, "hearts hand schneider", {"points": 90}, -100),
        ({"grand_ouvert_36": True}, "grand ouvert", {"bid": 288, "points": 120, "tricks": 10}, -576),
        ({"jack_matadors": True}, "hearts", {"matadors": -7}, 50),
        ({"rum": True}, "hearts rum", {}, 30),
        ({"spitze": True}, "hearts spitze", {"spitze_made": False}, -60),
        ({"saxon_spitze": True, "grand_ouvert_36": True}, "saxon ouvert", {"points": 120, "tricks": 10}, 160),
    ],
)
def test_scores_at_the_edges(rules, declaration, numbers, score):
    assert Skat(**rules).score(declaration, **{"matadors": 1, "points": 70, "tricks": 6} | numbers) == score


@pytest.mark.parametrize(("kept", "score"), [(True, 44), (False, -88)])
def test_spitze(kept, score):
    def until(deal):
        return (
            61 <= deal.points < 90 and ("S7" in deal.moves[-3:]) == kept and (state_of(deal).best_seat == 0 or not kept)
        )

    moves = f"{ALONE},{DISCARD},spades spitze"
    assert forehand_plays(Skat(spitze=True), "CJ SJ DJ SA ST SK S7 CA HA H7", "D7 D8", moves, until).scores[0] == score


def test_a_spitze_needs_the_lowest_trump_among_the_ten_cards():
    def spitzes(moves):
        return [move for move in skat_deal(moves, spitze=True, saxon_spitze=True).legal_moves() if "spitze" in move]

    assert spitzes(f"{ALONE},pickup,H8,DQ") == ["diamonds spitze", "hearts spitze", "saxon spitze"]
    assert spitzes(f"{ALONE},pickup,H7,CJ") == ["diamonds spitze"]


def test_saxon_reverses_every_order():
    assert skat_deal(f"{ALONE},saxon hand,CJ,HJ,DJ", saxon_spitze=True).seat_to_move == 2
    assert skat_deal(f"{ALONE},saxon hand,SA,S9,S8", saxon_spitze=True).seat_to_move == 2
    assert skat_deal(f"{ALONE},saxon hand,H7,HT,H9", saxon_spitze=True).seat_to_move == 0


def test_kontra_is_asked_in_seat_order_before_any_card_is_shown():
    deal = skat_deal("18,pass,pass,null hand ouvert", kontra=True)
    assert (deal.seat_to_move, deal.legal_moves(), deal.view(0).open_hands) == (0, ["pass", "kontra"], {})
    assert play(deal.copy(), "pass").seat_to_move == 2
    assert (play(deal, "kontra").seat_to_move, deal.legal_moves()) == (1, ["pass", "re"])
    assert (play(deal, "pass").phase, list(deal.view(0).open_hands)) == ("play", [1])


def test_seeger_amounts_are_never_multiplied():
    deal = skat_deal(f"{ALONE},null hand,kontra,re,CA,C8,C7", kontra=True, scoring="seeger")
    assert deal.scores == [-280 - 50, 40, 40]


@pytest.mark.parametrize(
    ("moves", "phase"),
    [
        ("grand hand,pass,pass", "offer"),
        ("rum,H7,H8,grand,pass,pass", "offer"),
        ("grand hand,pass,pass,pass", "play"),
        ("grand hand,pass,pass,offer,pass", "play"),
        ("grand hand,kontra,pass", "play"),
        ("grand hand schneider,pass,pass", "play"),
        ("saxon hand,pass,pass", "play"),
        ("clubs hand,pass,pass", "play"),
    ],
)
def test_when_a_game_can_be_offered(moves, phase):
    assert skat_deal(f"{ALONE},{moves}", schenken=True, kontra=True, rum=True, saxon_spitze=True).phase == phase


def test_a_rum_shows_the_skat_but_not_the_discards():
    view = skat_deal(f"{ALONE},rum,CA,H8", rum=True).view(2)
    assert (set(view.shown_skat), view.moves[-2:], view.skat) == (set(SKAT.split()), ["??", "??"], [])


def test_in_a_revolution_the_first_defender_picks_ten_of_twenty():
    deal = skat_deal(f"{ALONE},revolution,pass,pass", revolution=True, kontra=True)
    pool = deal.legal_moves()
    assert (deal.seat_to_move, set(pool)) == (1, set(f"{HANDS[1]} {HANDS[2]}".split()))
    play(deal, ",".join(pool[:10]))
    assert (deal.hands[1:], deal.seat_to_move) == ([pool[:10], pool[10:]], 0)
    assert [list(deal.view(seat).open_hands) for seat in range(3)] == [[], [0, 2], [0]]
    assert deal.view(0).moves[-10:] == ["??"] * 10


def ramsch(until, hand=HANDS[0], skat=SKAT, **rules):
    return forehand_plays(Skat(ramsch=True, **rules), hand, skat, "pass,pass,pass", until)


def test_ramsch():
    assert ramsch(lambda d: ramsch_points(d) == [70, 50, 0] and not d.tricks[2]).scores == [-140, 0, 0]
    assert ramsch(lambda d: ramsch_points(d)[0] == 70 and all(d.tricks), scoring="seeger").scores == [-70, 0, 0]
    assert ramsch(lambda d: ramsch_points(d) == [50, 50, 20]).scores == [-50, -50, 0]
    assert ramsch(lambda d: ramsch_points(d) == [40, 40, 40], "CJ CA CK C9 ST SQ S7 HK H7 D7").scores == [0, 0, 0]


def test_durchmarsch():
    assert ramsch(all_tricks, ALL_JACKS, "D7 D8", durchmarsch=True).scores == [120, 0, 0]
    assert ramsch(all_tricks, ALL_JACKS, "D7 D8").scores == [-240, 0, 0]
    game = Skat(bock=True, bock_ramsch=True, ramsch=True, durchmarsch=True)
    assert forehand_plays(game, ALL_JACKS, "D7 D8", "pass,pass,pass", all_tricks, bock=True).scores[0] == 240
    pushed = "pass,pass,pass,push,push,push"
    assert forehand_plays(game, ALL_JACKS, "D7 D8", pushed, all_tricks, schieberamsch=True).scores[0] == 960


def test_schieberamsch():
    game = Skat(bock=True, bock_ramsch=True)
    moves = "pass,pass,pass,take,H8,DQ,push,push"
    deal = forehand_plays(
        game, HANDS[0], SKAT, moves, lambda d: ramsch_points(d)[0] == 64 and 0 in d.tricks, schieberamsch=True
    )
    assert deal.scores == [-512, 0, 0]
    assert deal.working == "64 points = -64, a player without a trick x 2 = -128, push x 2 = -256, push x 2 = -512"


def test_the_two_cards_of_a_schieberamsch_travel_round_and_are_never_jacks():
    deal = play(Skat(bock=True, bock_ramsch=True).deal(hands=HANDS, schieberamsch=True), "pass,pass,pass,take")
    with pytest.raises(IllegalMove, match="a jack may not be passed on"):
        deal.play("CJ")
    play(deal, "CA,CT,push,take")
    assert {"CA", "CT"} < set(deal.hands[2])
    assert (play(deal, "CA,DA").skat, deal.seat_to_move, deal.kind) == (["CA", "DA"], 0, "ramsch")


def test_a_grand_hand_in_a_schieberamsch_round_has_no_bid_and_cannot_be_offered():
    game = Skat(bock=True, bock_ramsch=True, schenken=True)
    deal = game.deal(hands=HANDS, schieberamsch=True)
    assert (deal.seat_to_move, deal.legal_moves()) == (0, ["pass", "grand hand"])
    assert (play(deal, "pass,grand hand").declarer, deal.bid, deal.phase) == (1, 0, "play")
    assert forehand_plays(game, HANDS[0], SKAT, "grand hand", points(75), schieberamsch=True).scores == [96, 0, 0]


def rounds_of(match, special):
    """Pass every deal but the numbered ones, which `special` plays. Gives a letter for the kind of each deal."""
    letters = ""
    while not match.is_over:
        deal = match.deal
        letters += "S" if deal.is_schieberamsch else "B" if deal.is_bock else "."
        if deal.deal_number in special:
            special[deal.deal_number](deal)
        else:
            finish(play(deal, "pass,pass,pass"), random.Random(0))
    return letters


def ending(moves, until):
    def special(deal):
        trials = (ended for seed in range(100) for ended in playings(play(deal.copy(), moves), seed))
        play(deal, ",".join(next(filter(until, trials)).moves))

    return special


SPLIT = ending(f"{ALONE},clubs hand", lambda deal: deal.points == 60)
GRAND_HAND = ending(f"{ALONE},grand hand", bool)


def test_a_bock_round_follows_sixty_all():
    assert rounds_of(Skat(bock=True, length=9).match(1), {4: SPLIT}) == "....BBB.."


def test_bock_rounds_queue_up_and_the_end_of_the_list_drops_the_rest():
    assert rounds_of(Skat(bock=True, players=4, length=11).match(1), {1: GRAND_HAND, 2: GRAND_HAND}) == ".BBBBBBBB.."
    assert rounds_of(Skat(bock=True, length=3).match(1), {2: GRAND_HAND}) == "..B"


def test_each_bock_round_is_followed_by_a_round_of_schieberamsch():
    match = Skat(bock=True, bock_ramsch=True, length=14).match(1)
    assert rounds_of(match, {1: GRAND_HAND, 3: GRAND_HAND}) == ".BBBSSSBBBSSS."


@pytest.mark.parametrize(
    ("moves", "won", "letters"),
    [
        ("clubs hand,kontra,pass", False, ".BBB."),
        ("clubs hand,kontra,pass", True, "....."),
        ("clubs hand,kontra,re", True, ".BBB."),
        ("clubs hand,pass,pass", False, "....."),
        ("grand hand,kontra,re", False, ".BBB."),  # one round, for three reasons
        ("grand hand,pass,pass,offer,offer,accept", True, ".BBB."),
        ("saxon hand,pass,pass", True, "....."),
    ],
)
def test_what_starts_a_bock_round(moves, won, letters):
    match = Skat(bock=True, kontra=True, schenken=True, saxon_spitze=True, length=5).match(1)
    special = ending(f"{ALONE},{moves}", lambda deal: (deal.scores[0] > 0) == won and deal.points != 60)
    assert rounds_of(match, {1: special}) == letters


def test_bock_doubles_a_game_and_a_ramsch_but_never_covers_a_bid():
    game = Skat(bock=True, ramsch=True)
    assert forehand_plays(game, HANDS[0], SKAT, f"{ALONE},clubs hand", points(75), bock=True).scores[0] == 96
    assert forehand_plays(game, HANDS[0], SKAT, "50,hold,pass,pass,clubs hand", points(75), bock=True).scores[0] == -240
    lost = forehand_plays(
        game, HANDS[0], SKAT, "pass,pass,pass", lambda d: ramsch_points(d)[0] == 70 and all(d.tricks), bock=True
    )
    assert lost.scores[0] == -140


LADDER_SIZES = {
    "spitze": 68,
    "revolution": 64,
    "saxon_spitze": 65,
    "jack_matadors": 44,
    "grand_ouvert_36": 66,
    "schneider_doubles": 97,
}
LEAVE_THE_LADDER = [
    "ramsch",
    "kontra",
    "bock",
    "rum",
    "schenken",
    "free_announcements",
    "hand_not_doubled",
    "hand_no_overbid",
    "out_of_schneider_at_30",
]


@pytest.mark.parametrize(("option", "size"), [*LADDER_SIZES.items(), *((option, 63) for option in LEAVE_THE_LADDER)])
def test_ladder_sizes(option, size):
    assert len(Skat(**{option: True}).bid_ladder) == size


def test_the_move_table_holds_exactly_the_bids_of_all_rule_sets():
    assert len(Skat(grand_base=20).bid_ladder) == 63
    widening = dict.fromkeys(["spitze", "revolution", "saxon_spitze", "rum", "schenken"], True)
    names = "grand_base", "grand_ouvert_36", "schneider_doubles", "free_announcements"
    combinations = itertools.product((20, 24), *[(False, True)] * 3)
    assert {
        bid for values in combinations for bid in Skat(**widening, **dict(zip(names, values, strict=True))).bid_ladder
    } == set(BIDS)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"bock_ramsch": True}, "needs the option bock"),
        ({"durchmarsch": True}, "add the option ramsch or bock_ramsch"),
        ({"contra": True}, r"did you mean kontra\?\); choose from players, scoring"),
        ({"kontra": "no"}, "true or false"),
        ({"grand_base": 22}, "one of 20, 24"),
        ({"players": 7}, "one of 3, 4, 5, 6"),
        ({"length": 0}, "from 1 to 10,000"),
    ],
)
def test_rules_that_make_no_sense(rules, message):
    with pytest.raises(InvalidInput, match=message):
        Skat(**rules)
