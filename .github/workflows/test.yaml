name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  python:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.10", constraints: .ci/jammy.txt, targets: test}
          - {python: "3.12", constraints: .ci/noble.txt, targets: test}
          - {python: "3.12", constraints: "", targets: lint test}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.python }}"}
      - run: make ${{ matrix.targets }} CONSTRAINTS=${{ matrix.constraints }}

  ros:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: docker build --build-arg ROS_DISTRO=${{ matrix.distro }} --tag ackermann .
      # One test makes network namespaces of its own, which takes the privilege.
      - run: >-
          docker run --rm --privileged --network none --env ACKERMANN_REQUIRE_ROS=1 ackermann
          bash -c 'ip link set lo multicast on &&
          colcon test --return-code-on-test-failure --event-handlers console_direct+ --pytest-args --long'
