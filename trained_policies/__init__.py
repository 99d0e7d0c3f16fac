"""The shipped fronts."""
