"""`python -m ackermann_tools` is the `ackermann` command."""

from ackermann_tools.cli import main

main()
