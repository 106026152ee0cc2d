"""Queries over sets as integer models for OR-Tools CP-SAT."""
