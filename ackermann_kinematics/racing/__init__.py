"""A closed track in a map, and the fastest line round it."""
