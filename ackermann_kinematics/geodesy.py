"""Converts between degrees on the WGS 84 ellipsoid and metres on the ground."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Numbers = TypeVar("_Numbers", float, NDArray[np.float64])


@dataclass(frozen=True)
class Datum:
    """The latitude and longitude of the origin of a flat frame, with x east and y north.

    The projection is a transverse Mercator through the datum. Unlike UTM, it has the true scale and
    the true north there. At 10 km to the east or west, the scale's error is 1.2 mm per km.
    """

    latitude: float
    longitude: float

    def to_local(self, latitude: _Numbers, longitude: _Numbers) -> tuple[_Numbers, _Numbers]:
        """The position east and north of the datum, in m."""
        east, north = self._projection(longitude, latitude)
        return east, north

    def to_degrees(self, east: _Numbers, north: _Numbers) -> tuple[_Numbers, _Numbers]:
        """The latitude and longitude of a position, in degrees."""
        longitude, latitude = self._projection(east, north, inverse=True)
        return latitude, longitude

    @cached_property
    def _projection(self) -> Any:
        # The import is slow, so only programs that convert degrees pay for it.
        from pyproj import Proj

        latitude, longitude = float(self.latitude), float(self.longitude)
        return Proj(proj="tmerc", ellps="WGS84", lat_0=latitude, lon_0=longitude)
