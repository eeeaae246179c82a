<?xml version="1.0"?>
<!-- The plain shapes that bodywork is made of. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="panel" params="material size x:=0 y:=0 z:=0 pitch:=0">
    <visual>
      <origin xyz="${x} ${y} ${z}" rpy="0 ${pitch} 0"/>
      <geometry><box size="${size}"/></geometry>
      <material name="${material}"/>
    </visual>
  </xacro:macro>

  <xacro:macro name="between" params="material x low high width y">
    <xacro:if value="${min(x[1] - x[0], high - low) > 0.01 * r}">
      <xacro:panel material="${material}" x="${(x[0] + x[1]) / 2}" y="${y}"
                   z="${(low + high) / 2 - centre_z}" size="${x[1] - x[0]} ${width} ${high - low}"/>
    </xacro:if>
  </xacro:macro>

  <!-- A box between two x, and between two heights that are given in wheel radii.
       It has a slot where the lidar's rays pass. -->
  <xacro:macro name="block" params="material x z width:=${across} y:=0">
    <xacro:property name="slot" value="${$(arg lidar.z) if $(arg lidar.enabled) else -r}"/>
    <xacro:between material="${material}" x="${x}" width="${width}" y="${y}"
                   low="${z[0] * r}" high="${min(z[1] * r, slot - 0.1 * r)}"/>
    <xacro:between material="${material}" x="${x}" width="${width}" y="${y}"
                   low="${max(z[0] * r, slot + 0.1 * r)}" high="${z[1] * r}"/>
  </xacro:macro>

  <xacro:macro name="pair" params="material x z width y">
    <xacro:block material="${material}" x="${x}" z="${z}" width="${width}" y="${y}"/>
    <xacro:block material="${material}" x="${x}" z="${z}" width="${width}" y="${-y}"/>
  </xacro:macro>

  <xacro:macro name="seat" params="x z">
    <xacro:block material="rubber" x="${x - r, x + r}" z="${z, z + 0.5}" width="${0.5 * across}"/>
    <xacro:block material="rubber" x="${x - 1.3 * r, x - r}" z="${z, z + 2.4}" width="${0.5 * across}"/>
  </xacro:macro>

  <xacro:macro name="steering_wheel" params="x z">
    <xacro:block material="rubber" x="${x - 0.1 * r, x + 0.1 * r}" z="${1.3, z}" width="${0.2 * r}"/>
    <visual>
      <origin xyz="${x} 0 ${z * r - centre_z}" rpy="0 -0.4 0"/>
      <geometry><cylinder radius="${0.17 * across}" length="${0.12 * r}"/></geometry>
      <material name="rubber"/>
    </visual>
  </xacro:macro>
</robot>
