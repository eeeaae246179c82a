"""The datum that a route, the localiser and the simulator share.

A route is stored in degrees, so any datum near it will do, as long as all three use the same one.

- If the vehicle file states a datum, it is that one.
- Otherwise, without ROS, it is the route's first point. The run then gets `with_datum(vehicle, …)`,
  so the simulator and the localiser need only read `vehicle.gps`.
- Otherwise, under ROS, the localiser takes its first fix. It always publishes the datum that it
  uses (`ackermann_bringup.ros.datum`), and routes are converted with that.
"""

from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.geodesy import Datum

_KEYS = "gps.latitude", "gps.longitude"


def stated_datum(vehicle: Vehicle) -> Datum | None:
    """Return the vehicle file's datum, or None if its latitude and longitude are the defaults."""
    degrees = vehicle.gps.latitude, vehicle.gps.longitude
    return None if degrees == tuple(SETTINGS[key].default for key in _KEYS) else Datum(*degrees)


def with_datum(vehicle: Vehicle, datum: Datum) -> Vehicle:
    return vehicle.changed(dict(zip(_KEYS, (datum.latitude, datum.longitude), strict=True)))
