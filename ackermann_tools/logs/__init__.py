"""Reading recorded drives: CSV files, and ROS bags without ROS."""
