import numpy as np
import pytest

from ackermann_kinematics.geodesy import Datum


# The lengths of a degree on WGS 84, from the published tables.
@pytest.mark.parametrize(
    ("latitude", "east", "north"),
    [(0, 111_319.5, 110_574.3), (45, 78_846.8, 111_131.8), (-60, 55_800.0, 111_412.3)],
)
def test_metres_and_north_are_true_at_the_datum(latitude, east, north):
    datum = Datum(latitude, 11.9)  # at the edge of a UTM zone
    assert datum.to_local(latitude + 0.001, 11.9) == pytest.approx((0, north / 1000), abs=2e-4)
    assert datum.to_local(latitude, 11.901) == pytest.approx((east / 1000, 0), abs=1e-3)


def test_the_date_line_is_no_edge():
    assert Datum(0, 179.9995).to_local(0, -179.9995) == pytest.approx((111.3195, 0), abs=1e-3)


def test_arrays_come_back_from_degrees():
    datum, metres = Datum(-33.9, 151.2), np.array([[0, 5000, -20.5], [0, -3000, 0.01]])
    assert np.array(datum.to_local(*datum.to_degrees(*metres))) == pytest.approx(metres, abs=1e-6)
