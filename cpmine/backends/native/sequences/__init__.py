"""The search over sequences, for `find: sequence` and `find: trigger`."""
