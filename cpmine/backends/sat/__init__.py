"""Queries over sets on the SAT solver CaDiCaL, with propagators."""
