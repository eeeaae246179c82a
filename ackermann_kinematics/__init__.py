"""The maths of a car-like robot. It uses no files, no clock and no ROS: time is an argument.

The basic types and the errors can be imported from here. The other public names need NumPy or
SciPy, which a small node should not have to load, so import them from their own modules:

    car                    Car: the settings of a vehicle file, and what follows from them
    geometry               Geometry: wheel angles and wheel speeds
    vehicle_model          VehicleModel: the motion on tyres that slip
    chassis                differential, mecanum, omni, Ackermann: the kinematics of other bases
    drift                  DeadReckoning: a pose and its covariance from steps
    geodesy                Datum: between degrees and metres
    scan                   Scan, Mount: the data of a lidar
    supervisor.supervisor  Supervisor: the safe path from a command to the wheels
    odometry.odometry      Odometry: a pose from joint states and an IMU
    gps.localiser          GpsLocaliser: a pose from odometry and the `Fix`es of `gps.fix`
    tracking.follower      Follower: drives along a path
"""

from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose, Twist

__all__ = ["AckermannError", "Command", "Motion", "Pose", "SettingError", "Twist"]
