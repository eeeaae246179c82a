"""Reading a user's URDF or xacro file, and finding the car in it."""
