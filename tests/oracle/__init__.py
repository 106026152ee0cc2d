"""Brute force, written from the definitions. It imports nothing from cpmine."""
