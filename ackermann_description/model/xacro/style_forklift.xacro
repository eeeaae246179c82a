<?xml version="1.0"?>
<!-- The bodywork of a counterbalance forklift, with its forks lowered. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="hood" value="${0.1 * wheelbase}"/>
  <xacro:property name="post" value="${0.25 * r}"/>

  <!-- Chassis, steps, hood and counterweight. -->
  <xacro:block material="rubber" x="${back, forks - 0.4 * r}" z="${0.6, 2}" width="${0.45 * track}"/>
  <xacro:block material="paint" x="${rear + 1.25 * r, front - 1.15 * r}" z="${0.6, 2.1}"/>
  <xacro:block material="paint" x="${rear, hood}" z="${2.1, 3.15}"/>
  <xacro:block material="glass" x="${back, rear}" z="${2.1, 4.6}"/>
  <xacro:block material="glass" x="${back, rear - 1.15 * r}" z="${0.8, 2.1}"/>
  <xacro:seat x="${hood - 1.1 * r}" z="3.4"/>
  <xacro:steering_wheel x="${front - 1.3 * r}" z="5"/>
  <xacro:pair material="tail_light" x="${back - 0.03 * r, back}" z="${3.8, 4.2}"
              width="${0.15 * across}" y="${0.35 * across}"/>

  <!-- The guard over the driver, and its beacon. -->
  <xacro:pair material="rubber" x="${rear, rear + post}" z="${3.15, 9}"
              width="${post}" y="${(across - post) / 2}"/>
  <xacro:pair material="rubber" x="${front - post, front}" z="${2.1, 9}"
              width="${post}" y="${(across - post) / 2}"/>
  <xacro:pair material="paint" x="${hood, front + 0.7 * r}" z="${2.1, 2.2}"
              width="${wheel_width}" y="${(across - wheel_width) / 2}"/>
  <xacro:block material="paint" x="${rear, front}" z="${9, 9.25}"/>
  <xacro:block material="tail_light" x="${rear + r, rear + 1.4 * r}" z="${9.25, 9.7}" width="${0.4 * r}"/>

  <!-- Mast, carriage and forks. -->
  <xacro:pair material="rubber" x="${forks - 0.55 * r, forks - 0.15 * r}" z="${0.6, 9.6}"
              width="${0.35 * r}" y="${0.28 * across}"/>
  <xacro:block material="rubber" x="${forks - 0.55 * r, forks - 0.15 * r}" z="${9.2, 9.6}"
               width="${0.56 * across}"/>
  <xacro:block material="rubber" x="${forks - 0.15 * r, forks}" z="${1, 1.9}" width="${0.85 * across}"/>
  <xacro:pair material="metal" x="${forks, min(forks + 0.15 * r, tip)}" z="${0.8, 2.6}"
              width="${fork_width}" y="${fork_y}"/>
  <xacro:pair material="metal" x="${forks, tip}" z="${0.6, 0.8}" width="${fork_width}" y="${fork_y}"/>
</robot>
