"""A folder for each game, with its heuristic and all else that the built-in agents must know of it."""
