"""The command path: from the sources' commands to the actuators' targets."""
