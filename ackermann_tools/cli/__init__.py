"""The `ackermann` command."""
