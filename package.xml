<?xml version="1.0"?>
<package format="3">
  <name>ackermann_bringup</name>
  <version>0.2.0</version>
  <description>
    Simulation, a safe command path, odometry, navigation and calibration for car-like robots,
    from one vehicle file.
  </description>
  <maintainer email="maintainers@example.org">The ackermann_bringup maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-collada</exec_depend>
  <exec_depend>python3-gpxpy</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-numpy-stl</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pyproj</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>util-linux</exec_depend>

  <exec_depend>ackermann_msgs</exec_depend>
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>controller_manager_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>sensor_msgs_py</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>joy</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_localization</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros2run</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>tf2_ros</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>
  <exec_depend>xacro</exec_depend>

  <exec_depend>ackermann_steering_controller</exec_depend>
  <exec_depend>bicycle_steering_controller</exec_depend>
  <exec_depend>controller_manager</exec_depend>
  <exec_depend>diff_drive_controller</exec_depend>
  <exec_depend>hardware_interface</exec_depend>
  <exec_depend>joint_state_broadcaster</exec_depend>
  <exec_depend>position_controllers</exec_depend>

  <exec_depend>gz_ros2_control</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>ros_gz_sim</exec_depend>

  <test_depend>iproute2</test_depend>
  <test_depend>xdotool</test_depend>
  <test_depend>xvfb</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>ros2param</test_depend>
  <test_depend>ros2topic</test_depend>
  <test_depend condition="$ROS_DISTRO == humble">topic_based_ros2_control</test_depend>
  <test_depend condition="$ROS_DISTRO == jazzy">joint_state_topic_hardware_interface</test_depend>

  <!-- Nav2 is needed only by those who launch it, and the launch says what to install. -->
  <test_depend>nav2_amcl</test_depend>
  <test_depend>nav2_behaviors</test_depend>
  <test_depend>nav2_bt_navigator</test_depend>
  <test_depend>nav2_controller</test_depend>
  <test_depend>nav2_lifecycle_manager</test_depend>
  <test_depend>nav2_map_server</test_depend>
  <test_depend>nav2_msgs</test_depend>
  <test_depend>nav2_planner</test_depend>
  <test_depend>nav2_regulated_pure_pursuit_controller</test_depend>
  <test_depend>nav2_rviz_plugins</test_depend>
  <test_depend>nav2_simple_commander</test_depend>
  <test_depend>nav2_smac_planner</test_depend>
  <test_depend>nav2_smoother</test_depend>
  <test_depend>nav2_waypoint_follower</test_depend>
  <test_depend>slam_toolbox</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
