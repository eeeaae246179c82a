<?xml version="1.0"?>
<!-- Gazebo's plugins: ros2_control, and the true pose. Afterwards the first is given its file of
     parameters, and the second the names that it has on the platform. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <gazebo>
    <plugin filename="gz_ros2_control-system" name="gz_ros2_control::GazeboSimROS2ControlPlugin">
      <ros>
        <xacro:if value="${'$(arg prefix)' != ''}"><namespace>$(arg prefix)</namespace></xacro:if>
      </ros>
    </plugin>
    <plugin filename="ignition-gazebo-odometry-publisher-system"
            name="ignition::gazebo::systems::OdometryPublisher">
      <odom_topic>$(arg prefix)/ground_truth</odom_topic>
      <dimensions>3</dimensions>
      <odom_frame>world</odom_frame>
      <robot_base_frame>base_footprint</robot_base_frame>
      <odom_publish_frequency>$(arg commands.rate)</odom_publish_frequency>
    </plugin>
  </gazebo>
</robot>
