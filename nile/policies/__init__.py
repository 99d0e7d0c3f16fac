"""Policy families: compiled functions from an observation to requested releases."""
