"""Plumbing that knows nothing of cards: errors, option checks, files, typed tables and versioned formats."""
