"""What compiled code is written with: decorators, records, bit sets and dice. Knows no game."""
