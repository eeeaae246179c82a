<?xml version="1.0"?>
<!-- The bodywork of a small sports car. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="lights" params="y">
    <xacro:panel material="headlight" x="${nose}" y="${y}" z="${0.25 * r}"
                 size="${0.06 * r} ${0.22 * body_width} ${0.3 * r}"/>
    <xacro:panel material="tail_light" x="${tail}" y="${y}" z="${0.25 * r}"
                 size="${0.06 * r} ${0.22 * body_width} ${0.25 * r}"/>
  </xacro:macro>

  <!-- Hull, and side pods between the wheels. -->
  <xacro:panel material="paint" x="${(nose + tail) / 2}"
               size="${body_length} ${body_width} ${body_height}"/>
  <xacro:panel material="paint" z="${-0.15 * r}"
               size="${0.8 * (wheelbase - 2 * r)} ${track} ${0.9 * r}"/>
  <!-- Cabin, sloping windscreen and roof. -->
  <xacro:panel material="glass" x="${-0.1 * wheelbase}" z="${1.05 * r}"
               size="${0.5 * wheelbase} ${0.88 * body_width} ${0.9 * r}"/>
  <xacro:panel material="glass" x="${0.15 * wheelbase + 0.43 * r}" z="${0.6 * r}" pitch="0.6"
               size="${1.72 * r} ${0.87 * body_width} ${r}"/>
  <xacro:panel material="paint" x="${-0.1 * wheelbase}" z="${1.55 * r}"
               size="${0.52 * wheelbase} ${0.92 * body_width} ${0.1 * r}"/>
  <!-- Axles, bumpers and rear wing. -->
  <xacro:panel material="rubber" x="${wheelbase / 2}" z="${-0.2 * r}"
               size="${0.25 * r} ${front_track or wheel_width} ${0.25 * r}"/>
  <xacro:panel material="rubber" x="${-wheelbase / 2}" z="${-0.2 * r}"
               size="${0.25 * r} ${rear_track or wheel_width} ${0.25 * r}"/>
  <xacro:panel material="rubber" x="${nose - 0.1 * r}" z="${-0.4 * r}"
               size="${0.3 * r} ${0.9 * track} ${0.42 * r}"/>
  <xacro:panel material="rubber" x="${tail + 0.1 * r}" z="${-0.4 * r}"
               size="${0.3 * r} ${0.9 * track} ${0.42 * r}"/>
  <xacro:panel material="rubber" x="${tail + 0.5 * r}" z="${0.9 * r}"
               size="${0.3 * r} ${0.3 * body_width} ${0.6 * r}"/>
  <xacro:panel material="paint" x="${tail + 0.5 * r}" z="${1.2 * r}" pitch="0.15"
               size="${0.9 * r} ${0.9 * track} ${0.08 * r}"/>
  <xacro:lights y="${0.32 * body_width}"/>
  <xacro:lights y="${-0.32 * body_width}"/>
</robot>
