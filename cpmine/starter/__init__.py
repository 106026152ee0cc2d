"""`cpmine init`: a first query for some data. Its guesses are written out, to be checked."""
