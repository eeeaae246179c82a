"""Trains a policy on some tracks, and saves its weights as policy.npz.

python examples/learn_to_race.py VEHICLE MAP.yaml [MAP.yaml ...]
"""

import sys
from functools import partial

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

STEPS = 400_000

vehicle, *maps = sys.argv[1:]
torch.set_num_threads(1)  # The network is too small to gain from more.
make = partial(gymnasium.make, "ackermann_tools.learning:Race-v0", vehicle=vehicle, time_limit=40)
races = VecMonitor(DummyVecEnv([partial(make, map=maps[each % len(maps)]) for each in range(12)]))
model = PPO(
    "MlpPolicy",
    races,
    n_steps=256,
    batch_size=256,
    gamma=0.97,
    learning_rate=lambda remaining: 1e-3 * remaining,
    policy_kwargs={"log_std_init": -1},
    seed=0,
    verbose=1,
)
model.learn(STEPS, log_interval=10)

# As plain arrays, so that the car needs no PyTorch.
layers = [
    *model.policy.mlp_extractor.policy_net.parameters(),
    *model.policy.action_net.parameters(),
]
np.savez("policy.npz", *(each.detach().numpy() for each in layers), vehicle=vehicle)
