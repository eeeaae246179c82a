"""Reinforcement learning. Importing this registers `Race-v0`. docs/learning.md describes it."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; install it with: pip install -e '.[learning]'") from None

gymnasium.register("Race-v0", entry_point="ackermann_tools.learning.race:RaceEnv")
