"""The vehicle file, and all that comes from it: the model, the worlds and generated settings."""
