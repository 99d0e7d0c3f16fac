"""Benchmark problems, and policies on any MO-Gymnasium environment."""
