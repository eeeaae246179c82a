"""What the nodes share: messages, parameters, clocks and the life of a process."""
