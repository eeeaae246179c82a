<?xml version="1.0"?>
<!-- The bodywork of a small outdoor robot: a flat deck that stands on its wheels. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="leg" params="name axle x y">
    <xacro:block material="metal" x="${x - centre_x - 0.35 * r, x - centre_x + 0.35 * r}"
                 z="${2.02, 2.25}" width="${0.8 * wheel_width}" y="${y}"/>
  </xacro:macro>

  <!-- Belly, legs, deck, and two rails for a load. -->
  <xacro:block material="rubber" x="${rear, front}" z="${0.8, 2.25}" width="${0.4 * track}"/>
  <xacro:block material="glass" x="${rear + 1.2 * r, front - 1.2 * r}" z="${1, 2.25}" width="${track}"/>
  <xacro:for_each_wheel call="leg"/>
  <xacro:block material="paint" x="${back, tip}" z="${2.25, 2.8}" width="${0.6 * track}"/>
  <xacro:block material="paint" x="${rear - 0.45 * r, front + 0.45 * r}" z="${2.25, 2.75}"/>
  <xacro:pair material="metal" x="${rear, front}" z="${2.75, 2.95}" width="${0.2 * r}" y="${0.38 * track}"/>
  <xacro:pair material="headlight" x="${tip, tip + 0.03 * r}" z="${2.4, 2.65}"
              width="${0.14 * track}" y="${0.2 * track}"/>
  <xacro:pair material="tail_light" x="${back - 0.03 * r, back}" z="${2.4, 2.65}"
              width="${0.14 * track}" y="${0.2 * track}"/>
</robot>
