"""The parallel-coordinates plot."""
