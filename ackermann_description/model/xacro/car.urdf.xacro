<?xml version="1.0"?>
<!-- The car. Its arguments are the settings of a vehicle file, under their dotted names,
     and the joint limits that follow from them. `ackermann export` writes the result. -->
<robot name="car" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="wheelbase" value="$(arg geometry.wheelbase)"/>
  <xacro:property name="front_track" value="$(arg geometry.front_track)"/>
  <xacro:property name="rear_track" value="$(arg geometry.rear_track)"/>
  <xacro:property name="wheel_radius" value="$(arg geometry.wheel_radius)"/>
  <xacro:property name="wheel_width" value="$(arg geometry.wheel_width)"/>
  <xacro:property name="wheel_mass" value="$(arg body.wheel_mass)"/>
  <xacro:property name="in_gazebo" value="${'$(arg target)' == 'gazebo'}"/>

  <!-- base_link, the body's centre, seen from base_footprint. -->
  <xacro:property name="centre_x" value="${wheelbase / 2}"/>
  <xacro:property name="centre_z" value="${1.2 * wheel_radius}"/>

  <xacro:include filename="inertia.xacro"/>
  <xacro:include filename="body.xacro"/>
  <xacro:include filename="wheels.xacro"/>
  <xacro:include filename="ros2_control.xacro"/>

  <!-- On the ground under the middle of the rear axle. Every pose and twist refers to it. -->
  <link name="base_footprint"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="base_link"/>
    <origin xyz="${centre_x} 0 ${centre_z}"/>
  </joint>

  <xacro:front_wheel name="front_left" y="${front_track / 2}"/>
  <xacro:front_wheel name="front_right" y="${-front_track / 2}"/>
  <xacro:rear_wheel name="rear_left" y="${rear_track / 2}"/>
  <xacro:rear_wheel name="rear_right" y="${-rear_track / 2}"/>

  <xacro:if value="${in_gazebo}">
    <xacro:include filename="gazebo.xacro"/>
    <xacro:include filename="sensors.xacro"/>
  </xacro:if>
</robot>
