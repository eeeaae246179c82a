<?xml version="1.0"?>
<!-- Inertias of solid shapes about their centres. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="inertial" params="mass xx yy zz above:=0">
    <inertial>
      <origin xyz="0 0 ${above}"/>
      <mass value="${mass}"/>
      <inertia ixx="${xx}" iyy="${yy}" izz="${zz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="box_inertial" params="mass x y z above:=0">
    <xacro:inertial mass="${mass}" above="${above}"
                    xx="${mass * (y**2 + z**2) / 12}"
                    yy="${mass * (x**2 + z**2) / 12}"
                    zz="${mass * (x**2 + y**2) / 12}"/>
  </xacro:macro>

  <!-- A cylinder whose axis is y. -->
  <xacro:macro name="wheel_inertial" params="mass radius width">
    <xacro:property name="across" value="${mass * (3 * radius**2 + width**2) / 12}"/>
    <xacro:inertial mass="${mass}" xx="${across}" yy="${mass * radius**2 / 2}" zz="${across}"/>
  </xacro:macro>
</robot>
