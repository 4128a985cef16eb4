"""The card model of each game."""

from tricklab.simulator import Game, InvalidInput

from .ascenseur import AscenseurModel
from .model import CardModel
from .skat import SkatModel

MODELS: dict[str, CardModel] = {model.name: model for model in (SkatModel(), AscenseurModel())}


def model_of(game: Game) -> CardModel:
    """Return the model that values a game's cards, or raise InvalidInput."""
    if game.name not in MODELS:
        raise InvalidInput(f"there is no model of what the cards are worth in {game.name}")
    return MODELS[game.name]
