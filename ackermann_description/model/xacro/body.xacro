<?xml version="1.0"?>
<!-- The body: one box and any forks for physics, and the bodywork of its style as the visual. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="nose" value="${wheelbase / 2 + $(arg body.front_overhang)}"/>
  <xacro:property name="tail" value="${-wheelbase / 2 - $(arg body.rear_overhang)}"/>
  <xacro:property name="track" value="${min(front_track, rear_track) or max(front_track, rear_track)}"/>
  <xacro:property name="style" value="$(arg body.style)"/>
  <!-- The axles, and the footprint's ends and width. -->
  <xacro:property name="front" value="${wheelbase / 2}"/>
  <xacro:property name="rear" value="${-wheelbase / 2}"/>
  <xacro:property name="tip" value="${max(nose, front + r)}"/>
  <xacro:property name="back" value="${min(tail, rear - r)}"/>
  <xacro:property name="across"
                  value="${max(max(front_track, rear_track) + wheel_width, $(arg body.width))}"/>
  <!-- Where the box ends. Only a forklift has anything ahead of that. -->
  <xacro:property name="forks" value="${min(nose, front + 1.4 * r) if style == 'forklift' else nose}"/>
  <xacro:property name="fork_width" value="${0.1 * across}"/>
  <xacro:property name="fork_y" value="${0.22 * across}"/>
  <xacro:property name="body_length" value="${forks - tail}"/>
  <xacro:property name="body_width" value="${$(arg body.width) or 0.7 * (track - wheel_width)}"/>
  <xacro:property name="body_height" value="${1.2 * wheel_radius}"/>
  <xacro:property name="r" value="${wheel_radius}"/>
  <!-- A higher centre of mass makes the physical box taller, with the same ground clearance. -->
  <xacro:property name="mass_z" value="${round($(arg body.centre_of_mass_height) - centre_z, 9)}"/>
  <xacro:property name="box_z" value="${max(0, mass_z)}"/>
  <xacro:property name="box_height" value="${body_height + 2 * box_z}"/>

  <xacro:property name="paints" value="${dict(car='0.85 0.25 0.1', forklift='0.95 0.7 0.05',
                                              tugger='0.1 0.4 0.8', rover='0.3 0.6 0.3')}"/>
  <material name="paint"><color rgba="${paints[style]} 1"/></material>
  <material name="glass"><color rgba="0.15 0.25 0.35 1"/></material>
  <material name="rubber"><color rgba="0.08 0.08 0.08 1"/></material>
  <material name="metal"><color rgba="0.75 0.75 0.78 1"/></material>
  <material name="headlight"><color rgba="1 0.95 0.7 1"/></material>
  <material name="tail_light"><color rgba="0.6 0 0 1"/></material>

  <xacro:include filename="shapes.xacro"/>

  <xacro:macro name="solid" params="x y z size">
    <collision>
      <origin xyz="${x} ${y} ${z}"/>
      <geometry><box size="${size}"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="solid_fork" params="y">
    <xacro:solid x="${(forks + nose) / 2}" y="${y}" z="${0.7 * r - centre_z}"
                 size="${nose - forks} ${fork_width} ${0.2 * r}"/>
  </xacro:macro>

  <link name="base_link">
    <xacro:box_inertial mass="$(arg body.mass)" above="${mass_z}"
                        x="${body_length}" y="${body_width}" z="${box_height}"/>
    <xacro:solid x="${(forks + tail) / 2}" y="0" z="${box_z}"
                 size="${body_length} ${body_width} ${box_height}"/>
    <xacro:if value="${nose > forks}">
      <xacro:solid_fork y="${fork_y}"/>
      <xacro:solid_fork y="${-fork_y}"/>
    </xacro:if>
    <xacro:include filename="style_${style}.xacro"/>
  </link>
</robot>
