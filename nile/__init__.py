"""Nile."""
