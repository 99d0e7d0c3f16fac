"""The basin document, inflow files and generated futures."""
