"""The exact value of a Skat position with all cards open, from the first lead to the last card.

Every function takes a deal, leaves it as it is, and may be called from any number of threads at once. All but
`best_line` take a `DealBatch` too, and then return an array with a row for each deal.
"""

from .api import best_line, card_values, makes_schwarz, points, reaches, wins

__all__ = ["best_line", "card_values", "makes_schwarz", "points", "reaches", "wins"]
