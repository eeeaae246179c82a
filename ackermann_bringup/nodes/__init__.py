"""One module for each executable. A node only connects the library to topics and services."""
