"""Code that several nodes use: messages, parameters, clocks, and starting and ending a process."""
