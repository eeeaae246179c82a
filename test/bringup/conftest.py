"""Tests on the sourced ROS 2. Where it lacks something they skip, and say what.

With ACKERMANN_REQUIRE_ROS=1, each such skip is a failure.
"""

import os

import pytest


def _fail_instead_of_skipping(report):
    if report.skipped and os.environ.get("ACKERMANN_REQUIRE_ROS"):
        report.outcome = "failed"
        report.longrepr = f"ACKERMANN_REQUIRE_ROS is set. {report.longrepr[2]}"


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _fail_instead_of_skipping((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    _fail_instead_of_skipping((yield).get_result())


@pytest.fixture
def bench():
    from ros_harness import Bench  # The import skips the test if there is no ROS.

    with Bench() as bench:
        yield bench
