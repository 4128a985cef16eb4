"""The work behind the notebooks: tables of played deals, estimates with intervals, and plots of those."""

from .ascenseur import ascenseur_seats, one_card_table, zero_bets
from .estimates import estimate, regression
from .plots import plot_curve, plot_estimates
from .rules import rule_effects
from .skat import hand_or_pickup, null_hands, skat_seats

__all__ = [
    "ascenseur_seats",
    "estimate",
    "hand_or_pickup",
    "null_hands",
    "one_card_table",
    "plot_curve",
    "plot_estimates",
    "regression",
    "rule_effects",
    "skat_seats",
    "zero_bets",
]
