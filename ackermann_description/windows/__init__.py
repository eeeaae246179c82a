"""The layouts of RViz and of Gazebo's window, sized to a vehicle."""
