"""Ratings from games that were played once, with the luck of the cards taken out."""
