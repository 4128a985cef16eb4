"""Advice on a position, and the review of recorded games."""
