<?xml version="1.0"?>
<!-- The joints that ros2_control commands and reads. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="positioned" params="name">
    <joint name="${name}_joint">
      <command_interface name="position"/>
      <state_interface name="position"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="steered" params="name axle x y">
    <xacro:if value="${x != 0}">
      <xacro:positioned name="${name}_steering"/>
      <xacro:if value="${trimmed}"><xacro:positioned name="${name}_trim"/></xacro:if>
    </xacro:if>
  </xacro:macro>

  <!-- Hardware has only the driven wheels. -->
  <xacro:macro name="rolling" params="name axle x y">
    <xacro:property name="driven" value="${'$(arg drivetrain.driven)' in (axle, 'all')}"/>
    <xacro:if value="${driven or in_gazebo}">
      <joint name="${name}_wheel_joint">
        <xacro:if value="${driven}"><command_interface name="velocity"/></xacro:if>
        <state_interface name="position"/>
        <state_interface name="velocity"/>
      </joint>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="virtual" params="name axle x y">
    <xacro:if value="${x != 0}">
      <joint name="virtual_${name.split('_')[-1]}_steering">
        <command_interface name="position"/>
        <state_interface name="position"><param name="initial_value">0</param></state_interface>
      </joint>
    </xacro:if>
  </xacro:macro>

  <ros2_control name="car" type="system">
    <xacro:for_each_wheel call="steered"/>
    <!-- A hardware plugin may count on this order. -->
    <xacro:for_axle call="rolling" axle="rear" x="${rear_x}" track="${rear_track}"/>
    <xacro:for_axle call="rolling" axle="front" x="${front_x}" track="${front_track}"/>

    <xacro:if value="${in_gazebo}">
      <hardware><plugin>gz_ros2_control/GazeboSimSystem</plugin></hardware>
    </xacro:if>
    <xacro:unless value="${in_gazebo}">
      <hardware><plugin>$(arg hardware.plugin)</plugin></hardware>
    </xacro:unless>
  </ros2_control>

  <!-- One twist cannot give both the wheel speeds and a calibrated steering angle. So on hardware
       a stock steering controller gets these joints, and a position controller sets the real ones. -->
  <xacro:if value="${$(arg drive_steers) and not in_gazebo}">
    <ros2_control name="virtual_steering" type="system">
      <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
      <xacro:for_each_wheel call="virtual"/>
    </ros2_control>
  </xacro:if>
</robot>
