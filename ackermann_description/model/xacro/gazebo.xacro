<?xml version="1.0"?>
<!-- Gazebo's plugins: ros2_control, the true pose, and the tyres' slip. Afterwards the first is
     given its file of parameters, and the others the names that they have on the platform. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- A tyre slips by a fraction of its rolling speed, so a parked car holds on a slope. One without a
       stated stiffness still slips a little. Were it rigid lengthwise, the rear wheels alone would
       set the turn, and the front tyres' scrub would not show. -->
  <xacro:property name="least_sideways" value="0.002"/>
  <xacro:property name="least_lengthwise" value="0.01"/>
  <!-- Wheels with a speed each would fight if they could not slip lengthwise. With four driven,
       each bears half the force, so the slip in braking stays the same. -->
  <xacro:property name="lengthwise" value="${0.04 if '$(arg drivetrain.driven)' == 'all' else 0.02}"/>

  <xacro:macro name="slipping" params="name axle x y">
    <xacro:property name="stiffness" value="${float(xacro.arg('tyres.cornering_stiffness_' + axle))}"/>
    <wheel link_name="${name}_wheel">
      <slip_compliance_lateral>${1 / stiffness if stiffness else least_sideways}</slip_compliance_lateral>
      <slip_compliance_longitudinal>${lengthwise if stiffness else least_lengthwise}</slip_compliance_longitudinal>
      <wheel_normal_force>${9.81 * ($(arg body.mass) / (4 if y else 2) + wheel_mass)}</wheel_normal_force>
      <wheel_radius>${wheel_radius}</wheel_radius>
    </wheel>
  </xacro:macro>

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
    <plugin filename="ignition-gazebo-wheel-slip-system"
            name="ignition::gazebo::systems::WheelSlip">
      <xacro:for_each_wheel call="slipping"/>
    </plugin>
  </gazebo>
</robot>
