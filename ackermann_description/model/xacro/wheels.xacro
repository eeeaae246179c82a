<?xml version="1.0"?>
<!-- Wheels and steering. Every steering axis points up, and every axle points left. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Gazebo rests a cylinder on one rim, which would make a wide tyre's track wrong. So there the
       tyre touches the floor as a thin disc. -->
  <xacro:property name="contact_width"
                  value="${min(wheel_width, 0.002 * (rear_track or front_track)) if in_gazebo else wheel_width}"/>

  <xacro:macro name="disc" params="radius width">
    <origin rpy="${pi / 2} 0 0"/>
    <geometry><cylinder radius="${radius}" length="${width}"/></geometry>
  </xacro:macro>

  <xacro:macro name="wheel" params="name parent xyz">
    <joint name="${name}_wheel_joint" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}_wheel"/>
      <origin xyz="${xyz}"/>
      <axis xyz="0 1 0"/>
      <limit effort="$(arg joint_limits.wheel_effort)" velocity="$(arg joint_limits.wheel_speed)"/>
    </joint>
    <link name="${name}_wheel">
      <xacro:wheel_inertial mass="${wheel_mass}" radius="${wheel_radius}" width="${wheel_width}"/>
      <collision><xacro:disc radius="${wheel_radius}" width="${contact_width}"/></collision>
      <visual>
        <xacro:disc radius="${wheel_radius}" width="${wheel_width}"/>
        <material name="rubber"/>
      </visual>
      <visual>
        <xacro:disc radius="${0.6 * wheel_radius}" width="${1.05 * wheel_width}"/>
        <material name="metal"/>
      </visual>
      <!-- A spoke, to see it turn. -->
      <xacro:panel material="rubber"
                   size="${1.15 * wheel_radius} ${1.1 * wheel_width} ${0.15 * wheel_radius}"/>
    </link>
    <xacro:if value="${in_gazebo}">
      <gazebo reference="${name}_wheel">
        <mu1>$(arg tyres.friction)</mu1>
        <mu2>$(arg tyres.friction)</mu2>
        <!-- The axle, in the cylinder's frame. Without it, friction follows the world's axes. -->
        <fdir1>0 0 1</fdir1>
      </gazebo>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="kingpin" params="name parent xyz">
    <joint name="${name}_joint" type="revolute">
      <parent link="${parent}"/>
      <child link="${name}_link"/>
      <origin xyz="${xyz}"/>
      <axis xyz="0 0 1"/>
      <limit lower="-$(arg joint_limits.steering_stop)" upper="$(arg joint_limits.steering_stop)"
             effort="$(arg joint_limits.steering_effort)" velocity="$(arg joint_limits.steering_speed)"/>
    </joint>
    <link name="${name}_link">
      <xacro:box_inertial mass="${wheel_mass / 10}"
                          x="${wheel_radius}" y="${wheel_radius}" z="${wheel_radius}"/>
    </link>
  </xacro:macro>

  <xacro:macro name="mounted_wheel" params="name axle x y">
    <xacro:property name="hub" value="${x - centre_x} ${y} ${wheel_radius - centre_z}"/>
    <xacro:if value="${x != 0}">
      <xacro:kingpin name="${name}_steering" parent="base_link" xyz="${hub}"/>
      <!-- The stock controller always steers at 100% Ackermann. A trim joint in series adds the
           difference to the angle that is wanted. A single wheel's trim stays at zero: the
           controller that drives the wheel must have a joint to steer. -->
      <xacro:if value="${trimmed}">
        <xacro:kingpin name="${name}_trim" parent="${name}_steering_link" xyz="0 0 0"/>
      </xacro:if>
      <xacro:wheel name="${name}" parent="${name}_${'trim' if trimmed else 'steering'}_link"
                   xyz="0 0 0"/>
    </xacro:if>
    <xacro:unless value="${x != 0}">
      <xacro:wheel name="${name}" parent="base_link" xyz="${hub}"/>
    </xacro:unless>
  </xacro:macro>
</robot>
