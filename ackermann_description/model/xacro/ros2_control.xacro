<?xml version="1.0"?>
<!-- The joints that ros2_control commands and reads. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="steered" params="name">
    <joint name="${name}_joint">
      <command_interface name="position"/>
      <state_interface name="position"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="rolling" params="name driven">
    <joint name="${name}_wheel_joint">
      <xacro:if value="${driven}"><command_interface name="velocity"/></xacro:if>
      <state_interface name="position"/>
      <state_interface name="velocity"/>
    </joint>
  </xacro:macro>

  <!-- Hardware has only the driven wheels. -->
  <xacro:macro name="axle" params="name">
    <xacro:property name="driven" value="${'$(arg drivetrain.driven)' in (name, 'all')}"/>
    <xacro:if value="${driven or in_gazebo}">
      <xacro:rolling name="${name}_left" driven="${driven}"/>
      <xacro:rolling name="${name}_right" driven="${driven}"/>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="virtual" params="name">
    <joint name="${name}">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0</param></state_interface>
    </joint>
  </xacro:macro>

  <ros2_control name="car" type="system">
    <xacro:steered name="front_left_steering"/>
    <xacro:steered name="front_right_steering"/>
    <xacro:axle name="rear"/>
    <xacro:axle name="front"/>

    <xacro:if value="${in_gazebo}">
      <hardware><plugin>gz_ros2_control/GazeboSimSystem</plugin></hardware>
      <xacro:steered name="front_left_trim"/>
      <xacro:steered name="front_right_trim"/>
    </xacro:if>
    <xacro:unless value="${in_gazebo}">
      <hardware><plugin>$(arg hardware.plugin)</plugin></hardware>
    </xacro:unless>
  </ros2_control>

  <!-- One twist cannot give both the wheel speeds and a calibrated steering angle. So on hardware
       the stock controller steers these two, and a position controller sets the real joints. -->
  <xacro:unless value="${in_gazebo}">
    <ros2_control name="virtual_steering" type="system">
      <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
      <xacro:virtual name="virtual_left_steering"/>
      <xacro:virtual name="virtual_right_steering"/>
    </ros2_control>
  </xacro:unless>
</robot>
