"""From YAML to a typed query. Nothing here imports NumPy."""
