"""A match between people and bots: `session` has no input or output of its own, and `terminal` is its face there."""
