"""What `import nile` gives.

The command line and the dashboard call these functions. Where they keep simulations, need more than a table, or train
with checkpoints, they call what these call: docs/architecture.md lists each case.
"""
