"""How far a camera must stand back from a car."""

from ackermann_description.vehicle.vehicle import Vehicle


def camera_scale(vehicle: Vehicle) -> float:
    """The size of this car's footprint, relative to that of the default car."""
    return vehicle.footprint.size / Vehicle().footprint.size
