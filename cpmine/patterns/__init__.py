"""Patterns in columns: what languages, back ends and results pass to one another."""
