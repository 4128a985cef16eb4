"""A folder for each game, and the registry through which all shared code reaches them."""
