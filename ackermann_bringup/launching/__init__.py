"""The parts that the launch files are built from."""
