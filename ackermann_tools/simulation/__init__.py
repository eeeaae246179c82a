"""The embedded simulator, on MuJoCo."""
