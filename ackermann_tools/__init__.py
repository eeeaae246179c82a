"""The `ackermann` command: the embedded simulator, manoeuvres, logs and reports."""
