"""People and bots at one table, in the terminal."""
