"""A typed query, and the exact value of its expressions. Nothing here imports NumPy."""
