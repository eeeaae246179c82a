"""One module for each executable. A node holds only wiring."""
