"""The obstacle stop. Points in the plane are complex numbers, x + iy, so that arrays stay flat."""
