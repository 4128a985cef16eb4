"""The features of each card in a suit game, a grand or a Saxon game."""

from tricklab.simulator.compiled.bits import bit, count, has, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.struct import overlay
from tricklab.simulator.core.state import left_of
from tricklab.simulator.games.skat.cards import ACES, BEATERS, JACKS, SUIT_OF, TENS, TRUMPS, points_of
from tricklab.simulator.games.skat.state import SkatState
from tricklab.simulator.games.skat.values import POINTS_TO_WIN

from ...core.move_list import MoveList, add_move
from .features import FollowFeatures, LeadFeatures
from .reading import can_beat, cards_out, may_hold


@inlined
def _points_needed(state: SkatState) -> tuple[int, int]:
    """What the mover's side and the other side still need, as far as the mover knows."""
    declarers, defenders = state.points[state.declarer], state.points[0] + state.points[1] + state.points[2]
    defence_needs = POINTS_TO_WIN - 1 - (defenders - declarers)
    if state.to_move == state.declarer:
        return POINTS_TO_WIN - declarers - points_of(state.laid[state.declarer]), defence_needs
    return defence_needs, POINTS_TO_WIN - declarers - 8  # about what a skat holds


@inner
def describe_leads(state: SkatState, cards: int, move_list: MoveList) -> None:
    """List some cards that may be led, with their `LeadFeatures`."""
    kind, hand, out = state.kind & 15, state.hands[state.to_move], cards_out(state)
    second = left_of(state, state.to_move)
    third = left_of(state, second)
    seconds, thirds = may_hold(state, second, out), may_hold(state, third, out)
    declarer_behind = third == state.declarer
    enemies = thirds if declarer_behind else seconds
    partners = 0 if state.to_move == state.declarer else seconds if declarer_behind else thirds
    other_enemies = thirds if state.to_move == state.declarer else 0
    trumps, trumps_out = count(hand & TRUMPS[kind]), count((enemies | other_enemies) & TRUMPS[kind])
    needed, _ = _points_needed(state)
    while cards:
        card = lowest(cards) & 31
        cards = without_lowest(cards)
        features = overlay(LeadFeatures, move_list.features[add_move(move_list, card)])
        suit, beaters, points = SUIT_OF[kind, card], BEATERS[kind, card], points_of(bit(card))
        is_master, length = beaters & suit & out == 0, count(hand & suit)
        rank = count(suit & ~beaters & out) / (count(suit & out) + 1)
        holds = (1 - can_beat(enemies, suit, beaters)) * (1 - can_beat(other_enemies, suit, beaters))
        features.holds = holds
        features.points_home = holds * points / 10
        features.points_at_risk = (1 - holds) * points / 10
        features.clinches = holds * (0 < needed <= points + 2)
        features.declarer_behind_holds = declarer_behind * holds
        if has(TRUMPS[kind], card):
            features.trump = 1
            features.master_trump = is_master and trumps_out > 0
            features.jack = has(JACKS, card)
            features.trump_majority = (trumps - trumps_out) / 3 if trumps_out else 0
            features.trump_with_none_out = trumps_out == 0
            features.last_trump = trumps == 1
            features.trump_points_exposed = (not is_master) * points / 10
            features.trump_rank = rank
            features.trump_with_side_masters = count(hand & (ACES | TENS) & ~suit) / 2 if trumps_out else 0
            features.declarer_behind_trump = declarer_behind
            continue
        enemy_void = enemies & suit == 0 or (other_enemies != 0 and other_enemies & suit == 0)
        features.master = is_master
        features.master_with_trumps_out = is_master and trumps_out > 0
        features.master_with_next = is_master and hand & suit & TENS & ~bit(card) != 0
        features.rank = rank
        features.length = length / 3
        features.singleton = length == 1
        features.under_own_master = not is_master and hand & suit & ACES != 0
        features.from_guarded_ten = hand & suit & TENS != 0 and out & suit & ACES != 0
        features.cards_out = count(suit & out) / 4
        features.enemy_void = enemy_void and trumps_out > 0
        features.enemy_void_points = (enemy_void and trumps_out > 0) * points / 10
        features.partner_void = partners != 0 and partners & suit == 0
        features.declarer_behind_length = declarer_behind * length / 3
        features.declarer_behind_void = declarer_behind and enemy_void


@inner
def describe_follows(state: SkatState, cards: int, move_list: MoveList) -> None:
    """List some cards that may be played to a lead, with their `FollowFeatures`."""
    kind, hand, out, led = state.kind & 15, state.hands[state.to_move], cards_out(state), state.led
    declares, after = state.to_move == state.declarer, left_of(state, state.to_move)
    is_last, partner_ahead = state.on_table == 2, not declares and state.best_seat != state.declarer
    yet_to_play = 0 if is_last else may_hold(state, after, out)
    enemy_next = declares or after == state.declarer
    overtaken = can_beat(yet_to_play, led, state.beaters)
    partner_overtakes = 0.0 if enemy_next else overtaken
    ours_if_under = 1 - overtaken if partner_ahead else partner_overtakes
    enemies = out if declares else may_hold(state, state.declarer, out)
    trumps, trumps_out = count(hand & TRUMPS[kind]), count(enemies & TRUMPS[kind])
    on_table, (we_need, they_need) = points_of(state.trick), _points_needed(state)
    while cards:
        card = lowest(cards) & 31
        cards = without_lowest(cards)
        features = overlay(FollowFeatures, move_list.features[add_move(move_list, card)])
        suit, beaters, points = SUIT_OF[kind, card], BEATERS[kind, card], points_of(bit(card))
        takes, higher, length = has(state.beaters, card), count(beaters & suit & out), count(hand & suit)
        rank = count(suit & ~beaters & out) / (count(suit & out) + 1)
        ours = 1 - enemy_next * can_beat(yet_to_play, led, beaters) if takes else ours_if_under
        features.ours = ours
        features.table_points_won = ours * on_table / 10
        features.points_given = ours * points / 10
        features.points_lost = (1 - ours) * points / 10
        features.clinches = ours * (0 < we_need <= on_table + points)
        features.concedes = (1 - ours) * (0 < they_need <= on_table + points)
        features.takes_over = takes
        features.takes_from_partner = takes & partner_ahead
        features.takes_as_last = takes & is_last
        features.takes_with_declarer_next = takes & (after == state.declarer)
        if has(TRUMPS[kind], card):
            ruffs = suit != led
            features.ruffs = ruffs
            features.ruffs_with_majority = ruffs * (trumps - trumps_out) / 3
            features.ruffs_with_last_trump = ruffs and trumps == 1
            features.jack = has(JACKS, card)
            features.master_trump = higher == 0 and trumps_out > 0
            features.trump_rank = rank
            features.trump_points_saved = ours * (higher > 0) * points / 10
            continue
        second_best = hand & suit & TENS if out & suit & ACES else 0
        features.master = higher == 0
        features.rank = rank
        features.second_best_saved = ours * has(second_best, card)
        features.bares_second_best = length == 2 and second_best & ~bit(card) != 0
        if suit != led:
            features.master_thrown = higher == 0 and enemies & suit != 0
            features.discard_length = length / 3
            features.discard_voids_suit = length == 1
            features.discard_voids_with_trumps = length == 1 and trumps > 0
            features.discard_cards_out = count(suit & out) / 4
            features.discard_enemy_void = enemies & suit == 0
            features.discard_dead_points = (enemies & suit == 0) * ours * points / 10
