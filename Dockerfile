# The package, built and ready, for a machine without ROS. For Jazzy, add
# `--build-arg ROS_DISTRO=jazzy`.
#   docker build -t ackermann .
#   docker run --rm -it ackermann ros2 launch ackermann_bringup sim.launch.py gui:=false
ARG ROS_DISTRO=humble
FROM ros:${ROS_DISTRO}-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /ws

COPY package.xml src/ackermann_bringup/
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends faketime \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install --from-paths src --ignore-src --rosdistro "$ROS_DISTRO" -y \
    && rm -rf /var/lib/apt/lists/*

COPY . src/ackermann_bringup
RUN source "/opt/ros/$ROS_DISTRO/setup.bash" && colcon build

ENTRYPOINT ["/bin/bash", "-c", "source /ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["bash"]
