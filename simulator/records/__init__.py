"""Reading and writing files: recorded games, score sheets and rule files."""
