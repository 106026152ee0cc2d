"""From a typed query and its data to a plan that a back end can run."""
