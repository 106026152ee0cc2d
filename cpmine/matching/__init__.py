"""Finding the patterns of a result in other data."""
