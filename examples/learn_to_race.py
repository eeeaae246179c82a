"""Trains a policy on some tracks, and saves its weights as policy.npz."""

import argparse
import contextlib
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

STEPS, REPORT_EVERY = 400_000, 12_000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("vehicle", help="a vehicle file or a preset")
parser.add_argument("maps", nargs="+", metavar="MAP.yaml", help="a map whose origin is on a track")
parser.add_argument("--seed", type=int, default=0, help="another seed gives another policy")
given = parser.parse_args()
vehicle, maps = given.vehicle, given.maps
if Path("policy.npz").exists():
    parser.error("policy.npz already exists; rename it or delete it")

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
    seed=given.seed,
)


def report(*_):
    if model.num_timesteps % REPORT_EVERY == 0 and model.ep_info_buffer:
        reward = np.mean([episode["r"] for episode in model.ep_info_buffer])
        print(f"{model.num_timesteps / STEPS:.0%} done, mean reward {reward:.1f}", flush=True)
    return True


print("Training. Press Ctrl-C to end early and save.", flush=True)
with contextlib.suppress(KeyboardInterrupt):
    model.learn(STEPS, callback=report)

# As plain arrays, so that the car needs no PyTorch.
layers = [
    *model.policy.mlp_extractor.policy_net.parameters(),
    *model.policy.action_net.parameters(),
]
np.savez("policy.npz", *(each.detach().numpy() for each in layers), vehicle=vehicle)
print("Wrote policy.npz")
