"""Readers, and the array shapes that they produce."""
