"""Both games as OpenSpiel games, which importing this module registers. `openspiel` is its public face."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyspiel

from tricklab.simulator import Deal, DealBatch, Game, InvalidInput, View
from tricklab.simulator.compiled.bits import members_of
from tricklab.simulator.core.generic import lead_given_total
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.model.moves import legal_masks
from tricklab.simulator.model.position import table_scores
from tricklab.simulator.support.errors import one_of, quoted
from tricklab.simulator.support.options import value_from_text

_PREFIX = "tricklab_"
_UNSET = -1  # for a number whose default follows from the other rules
_LISTS = "order", "no_trump_rounds"  # given as text, such as "[1 2 3]"
_OWN_PARAMETERS: dict[str, dict[str, Any]] = {"skat": {"round": "plain"}, "ascenseur": {"cards": _UNSET}}
_MOST_MOVES = 400  # a Skat auction may go through every value

_Key = tuple[str, tuple[tuple[str, Any], ...]]  # a game's name and its parameters


def _as_parameter(name: str, value: Any) -> Any:
    if name in _LISTS and not isinstance(value, str):
        return f"[{' '.join(map(str, value))}]"
    return _UNSET if value is None else value


def _defaults(name: str) -> dict[str, Any]:
    options = {
        option.name: _as_parameter(option.name, option.default) for option in dataclasses.fields(game_class(name))
    }
    return options | _OWN_PARAMETERS.get(name, {}) | {"reward": "lead"}


class _Setup:
    """A game's parameters, checked. States are copied and pickled often, so they hold only its key."""

    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        given = {x: value_from_text(y) if x in _LISTS else y for x, y in parameters.items() if y != _UNSET}
        self.reward = one_of("reward", given.pop("reward"), ("lead", "score"))
        kind, cards = (
            one_of("round", given.pop("round", "plain"), ("plain", "bock", "schieberamsch")),
            given.pop("cards", None),
        )
        self.game = game = game_class(name)(**given)
        self._special = {} if kind == "plain" else {kind: True}
        example = DealBatch(game, spec_of(game).one_template(cards), 1, 0, length=1)[0]
        self._piles = spec_of(game).dealt_cards(example)
        self.dealt = len(cards_dealt := self.cards_of(example))
        self.deck = sorted({*cards_dealt, *members_of(int(states_of(example)["hands"][0, -1]))})
        self.deal_of(cards_dealt)  # which refuses a round that the rules lack
        self.is_zero_sum = self.reward == "lead" and game.players == game.seats

    def cards_of(self, deal: Deal) -> list[int]:
        """Return the chance outcomes that give a deal: each hand in turn, and then any other cards."""
        piles = spec_of(self.game).dealt_cards(deal)
        texts = [*piles.pop("hands"), *filter(None, piles.values())]
        return [int(self.game.move_code(word)) for word in " ".join(texts).split()]

    def deal_of(self, cards: Sequence[int]) -> Deal:
        """Return the deal that all its chance outcomes give."""
        words = (self.game.move_words[card] for card in cards)

        def like(pile: Any) -> Any:
            return (
                [*map(like, pile)] if isinstance(pile, list) else pile and " ".join(next(words) for _ in pile.split())
            )

        return spec_of(self.game).build_deal({x: like(pile) for x, pile in self._piles.items()} | self._special, None)

    def returns(self, deal: Deal) -> list[float]:
        """Return each seat's reward."""
        scores, players = deal.scores, self.game.players
        total = sum(table_scores(deal))
        return [float(x if self.reward == "score" else lead_given_total(x, total, players)) for x in scores]


@cache
def _setup(key: _Key) -> _Setup:
    return _Setup(key[0], dict(key[1]))


def _game_type(name: str, is_zero_sum: bool) -> Any:
    kinds, seats = pyspiel.GameType, [game_class(name)(players=n).seats for n in _table_sizes(name)]
    return kinds(
        short_name=_PREFIX + name,
        long_name=f"{name.capitalize()} in tricklab",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=max(seats),
        min_num_players=min(seats),
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(name),
    )


def _table_sizes(name: str) -> Sequence[int]:
    players = dataclasses.fields(game_class(name))[0]
    return players.metadata.get("choices", [players.default])


class _Game(pyspiel.Game):  # type: ignore[misc]
    name: str

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        parameters = _defaults(self.name) | dict(parameters or {})
        self.key: _Key = self.name, tuple(sorted(parameters.items()))
        game, (lowest, highest) = (setup := _setup(self.key)).game, spec_of(_setup(self.key).game).score_bounds()
        info = pyspiel.GameInfo(
            num_distinct_actions=len(game.move_words),
            max_chance_outcomes=len(spec_of(game).deck.names),
            num_players=game.seats,
            min_utility=lowest if setup.reward == "score" else lowest - highest,
            max_utility=highest if setup.reward == "score" else highest - lowest,
            utility_sum=0.0 if setup.is_zero_sum else None,
            max_game_length=_MOST_MOVES,
        )
        super().__init__(_game_type(self.name, setup.is_zero_sum), info, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.key[0], dict(self.key[1]))

    def new_initial_state(self) -> "_State":
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return _setup(self.key).dealt

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer":
        is_usual = kind is None or (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER)
        if parameters or not is_usual:
            raise InvalidInput("an observer of these games sees what one seat does, and takes no parameters")
        return _Observer(Encoding(type(_setup(self.key).game), "full" if kind and kind.perfect_recall else "extended"))


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game) -> None:
        super().__init__(game)
        self.key, self._cards, self._record, self._mover = game.key, tuple[int, ...](), b"", pyspiel.PlayerId.CHANCE

    def deal(self) -> Deal | None:
        """Return a copy of the deal, once all its cards are dealt."""
        spec = spec_of(_setup(self.key).game)
        states = np.ndarray(1, spec.state_type.dtype, bytearray(self._record)) if self._record else None
        return None if states is None else spec.deal_type(spec.game, states)

    def current_player(self) -> int:
        return self._mover

    def is_terminal(self) -> bool:
        return bool(self._mover == pyspiel.PlayerId.TERMINAL)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        left = [card for card in _setup(self.key).deck if card not in self._cards]
        return [(card, 1 / len(left)) for card in left]

    def _legal_actions(self, player: int) -> list[int]:
        deal = self.deal()
        assert deal is not None
        return np.flatnonzero(legal_masks(deal.game, states_of(deal))[0]).tolist()

    def _apply_action(self, action: int) -> None:
        setup = _setup(self.key)
        if (deal := self.deal()) is not None:
            deal.play(setup.game.move_words[action])
        else:
            if action in self._cards or action not in setup.deck:
                raise InvalidInput(f"chance can't deal the card {action} now")
            self._cards += (action,)
            deal = setup.deal_of(self._cards) if len(self._cards) == setup.dealt else None
        if deal is not None:
            seat = deal.seat_to_move
            self._record, self._mover = states_of(deal).tobytes(), pyspiel.PlayerId.TERMINAL if seat is None else seat

    def _action_to_string(self, player: int, action: int) -> str:
        return _setup(self.key).game.move_words[action]

    def returns(self) -> list[float]:
        setup, deal = _setup(self.key), self.deal()
        return setup.returns(deal) if deal is not None and deal.is_over else [0.0] * setup.game.seats

    def resample_from_infostate(self, player: int, sampler: Any) -> "_State":
        """Return a state that a player can't tell from this one. Every layout of the unseen cards is equally likely."""
        return state_of(self.get_game(), view_of(self, player).sample(int(sampler() * 2**53)))

    def __str__(self) -> str:
        words, deal = _setup(self.key).game.move_words, self.deal()
        return f"dealt: {' '.join(words[card] for card in self._cards)}; moves: {', '.join(deal.moves if deal else ())}"


class _Observer:
    """Its string always has perfect recall. While the cards are being dealt, nobody has looked at them."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self.tensor = encoding.name, np.zeros(encoding.length, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: _State, player: int) -> None:
        deal = state.deal()
        self.tensor[:] = 0 if deal is None else deal.view(player).observation(self._encoding)

    def string_from(self, state: _State, player: int) -> str:
        if (deal := state.deal()) is None:
            return f"seat {player}"
        view = deal.view(player)
        return f"seat {player} {json.dumps(spec_of(view.game).seen_cards(view))} {', '.join(view.moves)}"


def load_game(game: Game, **parameters: Any) -> Any:
    """Return the OpenSpiel game for a rule set.

    Args:
        game: The rule set.
        **parameters: `reward` is "lead", which is the default, or "score". In Ascenseur, `cards` is the size of the
            hands, by default the largest of the schedule. In Skat, `round` is "plain", which is the default, "bock" or
            "schieberamsch".
    """
    rules = {name: _as_parameter(name, value) for name, value in game.options.items()}
    return _registered(game.name, rules | parameters)


def _registered(name: str, parameters: Mapping[str, Any]) -> Any:
    return pyspiel.load_game(_PREFIX + name, parameters)


def setup_of(game: Any) -> _Setup:
    """Return the checked parameters of one of these games."""
    if not isinstance(game, _Game):
        raise InvalidInput(f"expected one of the OpenSpiel games that tricklab registers, not {quoted(game)}")
    return _setup(game.key)


def view_of(state: Any, player: int | None = None) -> View:
    """Return what a player knows in an OpenSpiel state; by default the one who is to move."""
    if not isinstance(state, _State) or (deal := state.deal()) is None:
        raise InvalidInput("expected a state of one of tricklab's OpenSpiel games, in which all cards are dealt")
    return deal.view(state.current_player() if player is None else player)


def state_of(game: Any, deal: Deal) -> Any:
    """Return the state of an OpenSpiel game that has a deal's cards and moves."""
    setup, state = setup_of(game), game.new_initial_state()
    if len(cards := setup.cards_of(deal)) != setup.dealt:
        raise InvalidInput(
            f"{len(cards)} cards were dealt, and the OpenSpiel game deals {setup.dealt}: give both the same cards="
        )
    for action in (*cards, *map(deal.game.move_code, deal.moves)):
        state.apply_action(int(action))
    return state


for _name in ("skat", "ascenseur"):
    pyspiel.register_game(_game_type(_name, True), type(f"{_name.capitalize()}Game", (_Game,), {"name": _name}))
