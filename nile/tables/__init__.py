"""Users' tables: CSV, compressed CSV and xlsx in, CSV out."""
