"""`python -m ackermann_tools` is the `ackermann` command."""

from ackermann_tools.cli.main import main

main()
