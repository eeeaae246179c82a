# Needs only Python 3.10 or newer. All that it installs goes into $(VENV).
PYTHON ?= python3
VENV ?= .venv
ROS_SETUP ?= $(wildcard /opt/ros/humble/setup.bash)

SHELL := bash
# A sourced ROS must not leak into the venv, whose Python and NumPy may be others.
BIN := env -u PYTHONPATH $(VENV)/bin
ifeq ($(ROS_DISTRO),humble)
  WITH_ROS := true
else ifneq ($(ROS_SETUP),)
  WITH_ROS := source $(ROS_SETUP)
endif

.PHONY: demo setup test test-python test-ros lint bench docs workspace clean

demo: setup
	$(BIN)/ackermann demo

setup: $(VENV)/.installed

$(VENV)/.installed: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS)) --editable '.[test]'
	touch $@

test: test-python $(if $(WITH_ROS),test-ros)

test-python: setup
	$(BIN)/pytest $(if $(WITH_ROS),--ignore test/bringup)

test-ros: workspace
	$(WITH_ROS) && colcon test --return-code-on-test-failure --event-handlers console_direct+ \
	  --pytest-args test/bringup

workspace:
	$(WITH_ROS) && colcon build --symlink-install

lint: setup
	$(BIN)/pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites docs/figures.md. It needs ROS and Nav2, and an otherwise idle machine for an hour.
bench: setup workspace
	$(WITH_ROS) && source install/local_setup.bash && $(VENV)/bin/python benchmarks/figures.py $(SECTIONS)

# Rewrites the table in docs/vehicle-file.md from the declarations.
docs: setup
	$(BIN)/python docs/make_reference.py

clean:
	rm -rf $(VENV) .venv-jammy build install log *.egg-info
