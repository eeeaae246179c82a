<?xml version="1.0"?>
<!-- What only Gazebo Fortress reads: plugins and sensors. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <gazebo>
    <plugin filename="gz_ros2_control-system" name="gz_ros2_control::GazeboSimROS2ControlPlugin">
      <parameters>$(arg controllers_file)</parameters>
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

  <xacro:macro name="sensor" params="name type link frame topic rate **details">
    <gazebo reference="${link}">
      <sensor name="${name}" type="${type}">
        <topic>$(arg prefix)/${topic}</topic>
        <ignition_frame_id>${frame}</ignition_frame_id>
        <update_rate>${rate}</update_rate>
        <xacro:insert_block name="details"/>
      </sensor>
    </gazebo>
  </xacro:macro>

  <xacro:macro name="noisy_axes" params="stddev">
    <x><noise type="gaussian"><stddev>${stddev}</stddev></noise></x>
    <y><noise type="gaussian"><stddev>${stddev}</stddev></noise></y>
    <z><noise type="gaussian"><stddev>${stddev}</stddev></noise></z>
  </xacro:macro>

  <xacro:if value="$(arg lidar.enabled)">
    <xacro:property name="half_view" value="${min(pi, $(arg lidar.field_of_view) / 2)}"/>
    <xacro:sensor name="lidar" type="gpu_lidar" link="laser_link" frame="laser_link"
                  topic="scan" rate="$(arg lidar.rate)">
      <details>
        <lidar>
          <scan>
            <horizontal>
              <samples>$(arg lidar.samples)</samples>
              <min_angle>${-half_view}</min_angle>
              <max_angle>${half_view}</max_angle>
            </horizontal>
          </scan>
          <range><min>${2 * wheel_radius}</min><max>$(arg lidar.range)</max></range>
          <noise><type>gaussian</type><stddev>$(arg lidar.noise)</stddev></noise>
        </lidar>
      </details>
    </xacro:sensor>
  </xacro:if>

  <xacro:if value="$(arg imu.enabled)">
    <xacro:sensor name="imu" type="imu" link="imu_link" frame="imu_link"
                  topic="imu" rate="$(arg imu.rate)">
      <details>
        <imu>
          <angular_velocity><xacro:noisy_axes stddev="$(arg imu.gyro_noise)"/></angular_velocity>
          <linear_acceleration><xacro:noisy_axes stddev="$(arg imu.accel_noise)"/></linear_acceleration>
        </imu>
      </details>
    </xacro:sensor>
  </xacro:if>

  <xacro:if value="$(arg camera.enabled)">
    <xacro:property name="focal_length"
                    value="${$(arg camera.width) / 2 / tan($(arg camera.field_of_view) / 2)}"/>
    <xacro:sensor name="camera" type="camera" link="camera_link" frame="camera_optical_link"
                  topic="camera/image_raw" rate="$(arg camera.rate)">
      <details>
        <camera>
          <horizontal_fov>$(arg camera.field_of_view)</horizontal_fov>
          <image><width>$(arg camera.width)</width><height>$(arg camera.height)</height></image>
          <!-- Without these, early Fortress releases describe another camera in camera_info. -->
          <lens>
            <intrinsics>
              <fx>${focal_length}</fx>
              <fy>${focal_length}</fy>
              <cx>${$(arg camera.width) / 2}</cx>
              <cy>${$(arg camera.height) / 2}</cy>
              <s>0</s>
            </intrinsics>
          </lens>
          <clip><near>${wheel_radius / 2}</near><far>200</far></clip>
          <noise><type>gaussian</type><stddev>$(arg camera.noise)</stddev></noise>
        </camera>
      </details>
    </xacro:sensor>
  </xacro:if>
</robot>
