"""The tools that compiled code is written with: decorators, structs, bit sets, random numbers and the cache."""
