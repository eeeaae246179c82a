"""A car's pose and its covariance, from encoders, steering and an IMU."""
