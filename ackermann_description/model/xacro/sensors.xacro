<?xml version="1.0"?>
<!-- The sensors' frames. A vehicle file places them from base_footprint. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="mount" params="name x y z pitch:=0 yaw:=0">
    <joint name="${name}_joint" type="fixed">
      <parent link="base_link"/>
      <child link="${name}_link"/>
      <origin xyz="${x - centre_x} ${y} ${z - centre_z}" rpy="0 ${pitch} ${yaw}"/>
    </joint>
  </xacro:macro>

  <xacro:if value="$(arg lidar.enabled)">
    <xacro:mount name="laser" x="$(arg lidar.x)" y="$(arg lidar.y)" z="$(arg lidar.z)"
                 yaw="$(arg lidar.yaw)"/>
    <link name="laser_link">
      <!-- Below the rays, which would otherwise see it. -->
      <visual>
        <origin xyz="0 0 ${-0.35 * wheel_radius}"/>
        <geometry><cylinder radius="${0.5 * wheel_radius}" length="${0.4 * wheel_radius}"/></geometry>
        <material name="rubber"/>
      </visual>
    </link>
  </xacro:if>

  <xacro:if value="$(arg imu.enabled)">
    <xacro:mount name="imu" x="$(arg imu.x)" y="$(arg imu.y)" z="$(arg imu.z)"/>
    <link name="imu_link"/>
  </xacro:if>

  <xacro:if value="$(arg camera.enabled)">
    <xacro:mount name="camera" x="$(arg camera.x)" y="$(arg camera.y)" z="$(arg camera.z)"
                 pitch="$(arg camera.pitch)"/>
    <link name="camera_link">
      <xacro:panel material="rubber" x="${-0.25 * wheel_radius}"
                   size="${0.4 * wheel_radius} ${wheel_radius} ${0.4 * wheel_radius}"/>
    </link>
    <!-- Pictures have z forward, x to the right and y down. -->
    <joint name="camera_optical_joint" type="fixed">
      <parent link="camera_link"/>
      <child link="camera_optical_link"/>
      <origin rpy="${-pi / 2} 0 ${-pi / 2}"/>
    </joint>
    <link name="camera_optical_link"/>
  </xacro:if>
</robot>
