"""The shipped basins."""
