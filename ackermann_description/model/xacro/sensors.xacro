<?xml version="1.0"?>
<!-- The sensors of the vehicle file, in Gazebo. Like a user's own, they are then given their
     frames and the car's namespace, and their topics are bridged. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="sensor" params="name type frame:=frame **details">
    <xacro:if value="$(arg ${name}.enabled)">
      <gazebo reference="base_footprint">
        <sensor name="${name.replace('.', '_')}" type="${type}">
          <pose>
            $(arg ${name}.x) $(arg ${name}.y) $(arg ${name}.z)
            $(arg ${name}.roll) $(arg ${name}.pitch) $(arg ${name}.yaw)
          </pose>
          <ignition_frame_id>$(arg ${name}.${frame})</ignition_frame_id>
          <update_rate>$(arg ${name}.rate)</update_rate>
          <xacro:insert_block name="details"/>
        </sensor>
      </gazebo>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="rays" params="name **layers">
    <xacro:property name="view" value="$(arg ${name}.field_of_view)"/>
    <lidar>
      <scan>
        <horizontal>
          <samples>$(arg ${name}.samples)</samples>
          <min_angle>${-min(pi, view / 2)}</min_angle>
          <max_angle>${min(pi, view / 2)}</max_angle>
        </horizontal>
        <xacro:insert_block name="layers"/>
      </scan>
      <range><min>$(arg ${name}.min_range)</min><max>$(arg ${name}.range)</max></range>
      <noise><type>gaussian</type><stddev>$(arg ${name}.noise)</stddev></noise>
    </lidar>
  </xacro:macro>

  <xacro:macro name="pictures" params="name far">
    <camera>
      <horizontal_fov>$(arg ${name}.field_of_view)</horizontal_fov>
      <image><width>$(arg ${name}.width)</width><height>$(arg ${name}.height)</height></image>
      <clip><near>${wheel_radius / 2}</near><far>${far}</far></clip>
      <noise><type>gaussian</type><stddev>$(arg ${name}.noise)</stddev></noise>
    </camera>
  </xacro:macro>

  <xacro:macro name="noise" params="stddev">
    <noise type="gaussian"><stddev>${stddev}</stddev></noise>
  </xacro:macro>

  <xacro:macro name="noisy_axes" params="stddev">
    <x><xacro:noise stddev="${stddev}"/></x>
    <y><xacro:noise stddev="${stddev}"/></y>
    <z><xacro:noise stddev="${stddev}"/></z>
  </xacro:macro>

  <xacro:macro name="flat_lidars" params="names">
    <xacro:if value="${len(names)}">
      <xacro:property name="lidar" value="${names[0]}"/>
      <xacro:sensor name="${lidar}" type="gpu_lidar">
        <details>
          <topic>$(arg ${lidar}.topic)</topic>
          <xacro:rays name="${lidar}"><layers/></xacro:rays>
        </details>
      </xacro:sensor>
      <xacro:flat_lidars names="${names[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:flat_lidars names="${'$(arg lidars)'.split()}"/>

  <xacro:macro name="lidars_3d" params="names">
    <xacro:if value="${len(names)}">
      <xacro:property name="lidar" value="${names[0]}"/>
      <xacro:sensor name="${lidar}" type="gpu_lidar">
        <details>
          <ros><remapping>${lidar.replace('.', '_')}/points:=$(arg ${lidar}.topic)</remapping></ros>
          <xacro:rays name="${lidar}">
            <layers>
              <vertical>
                <samples>$(arg ${lidar}.layers)</samples>
                <min_angle>$(arg ${lidar}.lowest_angle)</min_angle>
                <max_angle>$(arg ${lidar}.highest_angle)</max_angle>
              </vertical>
            </layers>
          </xacro:rays>
        </details>
      </xacro:sensor>
      <xacro:lidars_3d names="${names[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:lidars_3d names="${'$(arg lidars_3d)'.split()}"/>

  <xacro:sensor name="imu" type="imu">
    <details>
      <topic>$(arg imu.topic)</topic>
      <imu>
        <!-- Without this, Gazebo takes the starting pose for level. Early releases of Fortress
             always do, so a tilted IMU's orientation would be wrong there. -->
        <orientation_reference_frame><localization>ENU</localization></orientation_reference_frame>
        <xacro:if value="${fabs($(arg imu.roll)) + fabs($(arg imu.pitch)) > 0.01}">
          <enable_orientation>false</enable_orientation>
        </xacro:if>
        <angular_velocity><xacro:noisy_axes stddev="$(arg imu.gyro_noise)"/></angular_velocity>
        <linear_acceleration><xacro:noisy_axes stddev="$(arg imu.accel_noise)"/></linear_acceleration>
      </imu>
    </details>
  </xacro:sensor>

  <xacro:sensor name="camera" type="camera" frame="optical_frame">
    <details>
      <topic>$(arg camera.topic)</topic>
      <xacro:pictures name="camera" far="200"/>
    </details>
  </xacro:sensor>

  <xacro:sensor name="depth_camera" type="rgbd_camera" frame="optical_frame">
    <details>
      <ros>
        <remapping>depth_camera/depth_image:=$(arg depth_camera.topic)</remapping>
        <remapping>depth_camera/image:=$(arg depth_camera.colour_topic)</remapping>
        <remapping>depth_camera/points:=$(arg depth_camera.points_topic)</remapping>
      </ros>
      <xacro:pictures name="depth_camera" far="$(arg depth_camera.range)"/>
    </details>
  </xacro:sensor>

  <!-- Gazebo adds the horizontal noise to degrees of latitude and longitude. -->
  <xacro:property name="metres_per_degree" value="111132"/>
  <xacro:sensor name="gps" type="navsat">
    <details>
      <topic>$(arg gps.topic)</topic>
      <navsat>
        <position_sensing>
          <horizontal><xacro:noise stddev="${$(arg gps.noise) / metres_per_degree}"/></horizontal>
          <vertical><xacro:noise stddev="$(arg gps.noise)"/></vertical>
        </position_sensing>
      </navsat>
    </details>
  </xacro:sensor>
</robot>
