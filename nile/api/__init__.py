"""What `import nile` gives. The command line calls the same functions."""
