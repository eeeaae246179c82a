<?xml version="1.0"?>
<!-- The body: one box for physics, and some bodywork for the eye. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="nose" value="${wheelbase / 2 + $(arg body.front_overhang)}"/>
  <xacro:property name="tail" value="${-wheelbase / 2 - $(arg body.rear_overhang)}"/>
  <xacro:property name="track" value="${min(front_track, rear_track) or max(front_track, rear_track)}"/>
  <xacro:property name="body_length" value="${nose - tail}"/>
  <xacro:property name="body_width" value="${$(arg body.width) or 0.7 * (track - wheel_width)}"/>
  <xacro:property name="body_height" value="${1.2 * wheel_radius}"/>
  <xacro:property name="r" value="${wheel_radius}"/>
  <!-- A higher centre of mass makes the physical box taller, with the same ground clearance. -->
  <xacro:property name="mass_z" value="${round($(arg body.centre_of_mass_height) - centre_z, 9)}"/>
  <xacro:property name="box_z" value="${max(0, mass_z)}"/>
  <xacro:property name="box_height" value="${body_height + 2 * box_z}"/>

  <material name="paint"><color rgba="0.85 0.25 0.1 1"/></material>
  <material name="glass"><color rgba="0.15 0.25 0.35 1"/></material>
  <material name="rubber"><color rgba="0.08 0.08 0.08 1"/></material>
  <material name="metal"><color rgba="0.75 0.75 0.78 1"/></material>
  <material name="headlight"><color rgba="1 0.95 0.7 1"/></material>
  <material name="tail_light"><color rgba="0.6 0 0 1"/></material>

  <xacro:macro name="panel" params="material size x:=0 y:=0 z:=0 pitch:=0">
    <visual>
      <origin xyz="${x} ${y} ${z}" rpy="0 ${pitch} 0"/>
      <geometry><box size="${size}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="lights" params="y">
    <xacro:panel material="headlight" x="${nose}" y="${y}" z="${0.25 * r}"
                 size="${0.06 * r} ${0.22 * body_width} ${0.3 * r}"/>
    <xacro:panel material="tail_light" x="${tail}" y="${y}" z="${0.25 * r}"
                 size="${0.06 * r} ${0.22 * body_width} ${0.25 * r}"/>
  </xacro:macro>

  <link name="base_link">
    <xacro:box_inertial mass="$(arg body.mass)" above="${mass_z}"
                        x="${body_length}" y="${body_width}" z="${box_height}"/>
    <collision>
      <origin xyz="${(nose + tail) / 2} 0 ${box_z}"/>
      <geometry><box size="${body_length} ${body_width} ${box_height}"/></geometry>
    </collision>

    <!-- Hull, and side pods between the wheels. -->
    <xacro:panel material="paint" x="${(nose + tail) / 2}"
                 size="${body_length} ${body_width} ${body_height}"/>
    <xacro:panel material="paint" z="${-0.15 * r}"
                 size="${0.8 * (wheelbase - 2 * r)} ${track} ${0.9 * r}"/>
    <!-- Cabin, sloping windscreen and roof. -->
    <xacro:panel material="glass" x="${-0.1 * wheelbase}" z="${1.05 * r}"
                 size="${0.5 * wheelbase} ${0.88 * body_width} ${0.9 * r}"/>
    <xacro:panel material="glass" x="${0.15 * wheelbase + 0.43 * r}" z="${0.6 * r}" pitch="0.6"
                 size="${1.72 * r} ${0.87 * body_width} ${r}"/>
    <xacro:panel material="paint" x="${-0.1 * wheelbase}" z="${1.55 * r}"
                 size="${0.52 * wheelbase} ${0.92 * body_width} ${0.1 * r}"/>
    <!-- Axles, bumpers and rear wing. -->
    <xacro:panel material="rubber" x="${wheelbase / 2}" z="${-0.2 * r}"
                 size="${0.25 * r} ${front_track or wheel_width} ${0.25 * r}"/>
    <xacro:panel material="rubber" x="${-wheelbase / 2}" z="${-0.2 * r}"
                 size="${0.25 * r} ${rear_track or wheel_width} ${0.25 * r}"/>
    <xacro:panel material="rubber" x="${nose - 0.1 * r}" z="${-0.4 * r}"
                 size="${0.3 * r} ${0.9 * track} ${0.42 * r}"/>
    <xacro:panel material="rubber" x="${tail + 0.1 * r}" z="${-0.4 * r}"
                 size="${0.3 * r} ${0.9 * track} ${0.42 * r}"/>
    <xacro:panel material="rubber" x="${tail + 0.5 * r}" z="${0.9 * r}"
                 size="${0.3 * r} ${0.3 * body_width} ${0.6 * r}"/>
    <xacro:panel material="paint" x="${tail + 0.5 * r}" z="${1.2 * r}" pitch="0.15"
                 size="${0.9 * r} ${0.9 * track} ${0.08 * r}"/>
    <xacro:lights y="${0.32 * body_width}"/>
    <xacro:lights y="${-0.32 * body_width}"/>
  </link>
</robot>
