"""Where each preset's wheels are, and what they must do in a turn. It shares no product code."""

import math

# From the base frame, in m: each wheel's place, and then the wheels' radius.
WHEELS = {
    "forklift": (
        {
            "front_left": (0, 0.45),
            "front_right": (0, -0.45),
            "rear_left": (-1.3, 0.425),
            "rear_right": (-1.3, -0.425),
        },
        0.22,
    ),
    "tugger": ({"centre": (1.1, 0), "rear_left": (0, 0.35), "rear_right": (0, -0.35)}, 0.15),
    "reach_truck": (
        {"centre": (-1.1, 0), "front_left": (0, 0.35), "front_right": (0, -0.35)},
        0.15,
    ),
    "rover": (
        {
            "front_left": (0.25, 0.19),
            "front_right": (0.25, -0.19),
            "rear_left": (-0.25, 0.19),
            "rear_right": (-0.25, -0.19),
        },
        0.1,
    ),
}
_PRESETS_DRIVE = {"forklift": "front", "tugger": "front", "reach_truck": "rear", "rover": "all"}


class Layout:
    """A preset with any driven wheels. The reach truck is the tugger, turned round."""

    def __init__(self, name, driven=""):
        self.name, self.driven = name, driven or _PRESETS_DRIVE[name]
        self.places, self.radius = WHEELS[name]
        self.steered = [wheel for wheel, (x, _) in self.places.items() if x]

    def __str__(self):
        return f"{self.name}-{self.driven}"

    def arguments(self, settings=""):
        """For a launch, without a lidar."""
        if self.name == "reach_truck" or self.driven != _PRESETS_DRIVE[self.name]:
            # The preset's limits may need more grip than other driven wheels have.
            settings = f"limits.max_decel=0.7 limits.emergency_decel=1 {settings}"
        settings += f" lidar.enabled=false drivetrain.driven={self.driven}"
        if self.name == "reach_truck":
            return "vehicle:=tugger", f"set:={settings} steering.axle=rear"
        return f"vehicle:={self.name}", f"set:={settings}"

    def angles(self, speed, yaw_rate, percent=100):
        """Of each steered wheel: between its axle's own direction of travel and its own."""
        angles = {}
        for wheel in self.steered:
            x, y = self.places[wheel]
            middle, own = (math.atan(x * yaw_rate / (speed - at * yaw_rate)) for at in (0, y))
            angles[wheel] = middle + percent / 100 * (own - middle)
        return angles

    def spins(self, speed, yaw_rate):
        """Of each driven wheel, in rad/s."""
        ends = sorted({x for x, _ in self.places.values()})
        driven_at = {"rear": ends[:1], "front": ends[1:], "all": ends}[self.driven]
        spins = {}
        for wheel, (x, y) in self.places.items():
            if x in driven_at:
                along = speed - y * yaw_rate
                spins[wheel] = math.copysign(math.hypot(along, x * yaw_rate), along) / self.radius
        return spins

    def measured_angles(self, joint_states):
        """With the trims, where the model has them."""
        at = dict(zip(joint_states.name, joint_states.position, strict=True))
        return {
            wheel: at[f"{wheel}_steering_joint"] + at.get(f"{wheel}_trim_joint", 0.0)
            for wheel in self.steered
        }


PRESETS = [Layout(name) for name in ("forklift", "tugger", "rover")]
# With the presets, these have each controller on a steered axle and on a fixed one.
OTHERS = [
    Layout("forklift", "rear"),
    Layout("tugger", "all"),
    Layout("reach_truck", "rear"),
    Layout("rover", "front"),
]
