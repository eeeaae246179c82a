name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  python:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: make lint test

  ros:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: docker build --tag ackermann .
      # One test makes network namespaces of its own, which takes the privilege.
      - run: >-
          docker run --rm --privileged --network none --env ACKERMANN_REQUIRE_ROS=1 ackermann
          bash -c 'ip link set lo multicast on &&
          colcon test --return-code-on-test-failure --event-handlers console_direct+'
