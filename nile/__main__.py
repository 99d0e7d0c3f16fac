"""`python -m nile`."""

from nile.cli import main

main()
