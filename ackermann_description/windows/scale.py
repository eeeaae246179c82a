"""How far a camera must stand back from a car."""

from ackermann_description.vehicle.vehicle import Vehicle


def car_scale(vehicle: Vehicle) -> float:
    """How many times the default car's length or width this one has."""

    def size(car: Vehicle) -> float:
        tail, nose, half_width = car.footprint
        return max(nose - tail, 2 * half_width)

    return size(vehicle) / size(Vehicle())
