"""Columns of patterns, `keep` steps and output formats."""
