"""Plotly figures, for the dashboard and for reports."""
