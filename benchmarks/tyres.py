"""Tyres that slip: tracking, the obstacle stop, odometry and calibration on other people's physics.

Beside the paths of peer_plants.py, it needs F1TENTH_RACETRACKS and DART_LOGS, as
tyres_calibration.py says.
"""

import os
from pathlib import Path

from figures import in_venv, under_ros

INTRODUCTION = """\
Four vehicle models that others wrote are driven as [plants](python.md#your-own-physics), through
our supervisor. Each vehicle file has the model's published dimensions and friction.

| Plant | Model |
|---|---|
| f1tenth_gym | Its default car: linear tyres, and a servo that moves in steps of 0.032 rad |
| NUC4 | A real 1:10 car with Pacejka tyres and strong understeer, from ETH-PBL/MAP-Controller |
| NUC2 | The same model with the tyres of ForzaETH/On-Track-SysID, which are nearly neutral |
| BMW | The multi-body model of a 320i, from CommonRoad's vehicle models |

The last three have no servo, so we add a lag of 0.05 s, and for the two NUCs a delay of 0.02 s."""


def lap_sentence(rms, worst, sideslip):
    return (
        "The `racer` laps Spielberg's race line on Fortress at up to 5 m/s, through the `follower`"
        f" node and **by the true pose**. Its rear axle slips by up to {sideslip:.2f} rad."
        f" Its error is {100 * rms:.1f} cm RMS, and {100 * worst:.1f} cm at worst."
    )


def lap_in_gazebo():
    from fortress import race  # It needs ROS, and the venv has none.

    folder = Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg")
    return lap_sentence(*race(folder / "Spielberg_raceline.csv"))


def measure():
    circles, lap = in_venv("tyres_circles"), under_ros("tyres", "lap_in_gazebo")
    parts = {
        "Tracking": in_venv("tyres_tracking"),
        "The obstacle stop in fast turns": in_venv("tyres_obstacles"),
        "Odometry at speed": in_venv("tyres_odometry"),
        "Finding the tyres": in_venv("tyres_calibration"),
        "Our own simulators": f"{circles}\n\n{lap}",
    }
    return "\n\n".join(
        [INTRODUCTION, *(f"### {name}\n\n{it.strip()}" for name, it in parts.items())]
    )
