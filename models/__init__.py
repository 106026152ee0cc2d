"""The built-in definitions, in YAML."""
