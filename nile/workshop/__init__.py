"""The workshop: its store, who may see and do what, and its record."""
