"""Plain functions that help people choose among policies."""
