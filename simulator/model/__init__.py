"""The objects that users hold: games, deals, views, matches, batches, encodings and score sheets."""
