"""The workshop page: one step at a time."""
