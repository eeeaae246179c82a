<?xml version="1.0"?>
<!-- The car. Its arguments are the settings of a vehicle file, under their dotted names,
     and the joint limits that follow from them. `ackermann export` writes the result. -->
<robot name="car" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="wheelbase" value="$(arg geometry.wheelbase)"/>
  <!-- Each axle's place from base_footprint. One that is not abreast of it steers, and one with
       no track has a single wheel. -->
  <xacro:property name="front_x" value="$(arg front.x)"/>
  <xacro:property name="rear_x" value="$(arg rear.x)"/>
  <xacro:property name="front_track" value="$(arg front.track)"/>
  <xacro:property name="rear_track" value="$(arg rear.track)"/>
  <xacro:property name="wheel_radius" value="$(arg geometry.wheel_radius)"/>
  <xacro:property name="wheel_width" value="$(arg geometry.wheel_width)"/>
  <xacro:property name="wheel_mass" value="$(arg body.wheel_mass)"/>
  <xacro:property name="in_gazebo" value="${'$(arg target)' == 'gazebo'}"/>
  <xacro:property name="trimmed" value="${in_gazebo and $(arg drive_steers)}"/>

  <!-- base_link, the body's centre, seen from base_footprint. -->
  <xacro:property name="centre_x" value="${(front_x + rear_x) / 2}"/>
  <xacro:property name="centre_z" value="${1.2 * wheel_radius}"/>

  <xacro:macro name="for_axle" params="call axle x track">
    <xacro:if value="${track > 0}">
      <xacro:call macro="${call}" name="${axle}_left" axle="${axle}" x="${x}" y="${track / 2}"/>
      <xacro:call macro="${call}" name="${axle}_right" axle="${axle}" x="${x}" y="${-track / 2}"/>
    </xacro:if>
    <xacro:unless value="${track > 0}">
      <xacro:call macro="${call}" name="centre" axle="${axle}" x="${x}" y="0"/>
    </xacro:unless>
  </xacro:macro>

  <xacro:macro name="for_each_wheel" params="call">
    <xacro:for_axle call="${call}" axle="front" x="${front_x}" track="${front_track}"/>
    <xacro:for_axle call="${call}" axle="rear" x="${rear_x}" track="${rear_track}"/>
  </xacro:macro>

  <xacro:include filename="inertia.xacro"/>
  <xacro:include filename="body.xacro"/>
  <xacro:include filename="wheels.xacro"/>
  <xacro:include filename="ros2_control.xacro"/>

  <!-- On the ground, at the point that does not move sideways. Every pose and twist refers to it. -->
  <link name="base_footprint"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="base_link"/>
    <origin xyz="${centre_x} 0 ${centre_z}"/>
  </joint>

  <xacro:for_each_wheel call="mounted_wheel"/>

  <xacro:if value="${in_gazebo}">
    <xacro:include filename="gazebo.xacro"/>
    <xacro:include filename="sensors.xacro"/>
  </xacro:if>
</robot>
