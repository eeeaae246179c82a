"""Between degrees on the WGS 84 ellipsoid, and metres on the ground."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Numbers = TypeVar("_Numbers", float, NDArray[np.float64])


@dataclass(frozen=True)
class Datum:
    """The origin of a flat frame whose x is east and whose y is north, in degrees.

    The projection is a transverse Mercator through the datum. Unlike UTM's, its metres and its
    north are true there. 10 km to the east or west, its scale is off by 1.2 mm in a kilometre.
    """

    latitude: float
    longitude: float

    def to_local(self, latitude: _Numbers, longitude: _Numbers) -> tuple[_Numbers, _Numbers]:
        """East and north of the datum, in m."""
        east, north = self._projection(longitude, latitude)
        return east, north

    def to_degrees(self, east: _Numbers, north: _Numbers) -> tuple[_Numbers, _Numbers]:
        """Latitude and longitude."""
        longitude, latitude = self._projection(east, north, inverse=True)
        return latitude, longitude

    @cached_property
    def _projection(self) -> Any:
        # Imported here, so that a program that meets no degrees does not wait for it.
        from pyproj import Proj

        latitude, longitude = float(self.latitude), float(self.longitude)
        return Proj(proj="tmerc", ellps="WGS84", lat_0=latitude, lon_0=longitude)
