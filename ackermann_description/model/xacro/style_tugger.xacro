<?xml version="1.0"?>
<!-- The bodywork of a tow tractor. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="cowl" value="${front - 1.6 * r}"/>
  <xacro:property name="stern" value="${min(back + 0.5 * r, rear - r)}"/>

  <!-- Chassis, floor, and the battery under the seat. -->
  <xacro:block material="rubber" x="${stern, cowl}" z="${0.6, 2.1}" width="${0.45 * track}"/>
  <xacro:block material="rubber" x="${rear + 1.2 * r, cowl}" z="${0.8, 1.3}"/>
  <xacro:block material="paint" x="${stern, -0.1 * wheelbase}" z="${2.1, 4.4}"/>
  <xacro:block material="paint" x="${rear + 1.2 * r, -0.1 * wheelbase}" z="${1.3, 2.1}"/>
  <xacro:seat x="${rear + 1.2 * r}" z="4.4"/>

  <!-- The nose leaves the wheel under it in view. -->
  <xacro:block material="paint" x="${cowl, cowl + 0.3 * r}" z="${0.8, 5.4}" width="${0.8 * across}"/>
  <xacro:block material="paint" x="${cowl + 0.3 * r, tip}" z="${2.3, 4.4}" width="${0.6 * across}"/>
  <xacro:block material="metal" x="${front - 0.3 * r, front + 0.3 * r}" z="${2.02, 2.3}" width="${0.6 * r}"/>
  <xacro:steering_wheel x="${cowl - 0.2 * r}" z="6.4"/>
  <xacro:pair material="headlight" x="${tip, tip + 0.03 * r}" z="${3.6, 4.1}"
              width="${0.12 * across}" y="${0.2 * across}"/>

  <!-- The hitch, and a beacon on a pole. -->
  <xacro:block material="metal" x="${back, stern}" z="${1.2, 1.5}" width="${0.8 * r}"/>
  <xacro:block material="tail_light" x="${back, back + 0.25 * r}" z="${0.9, 2.4}" width="${0.25 * r}"/>
  <xacro:block material="rubber" x="${stern, stern + 0.15 * r}" z="${4.4, 9}"
               width="${0.15 * r}" y="${0.42 * across}"/>
  <xacro:block material="tail_light" x="${stern - 0.15 * r, stern + 0.3 * r}" z="${9, 9.6}"
               width="${0.45 * r}" y="${0.42 * across}"/>
</robot>
