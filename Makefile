# Needs only Python 3.10 or newer. All that it installs goes into $(VENV).
PYTHON ?= python3
VENV ?= .venv
# The sourced ROS, or else the first that is installed. `make test-ros DISTRO=jazzy` chooses.
DISTRO ?= $(or $(ROS_DISTRO),$(notdir $(firstword $(wildcard /opt/ros/humble /opt/ros/jazzy))),humble)
ROS_SETUP ?= $(wildcard /opt/ros/$(DISTRO)/setup.bash)
ROS_TESTS ?= test/bringup

SHELL := bash
# A sourced ROS must not leak into the venv, whose Python and NumPy may be others.
BIN := env -u PYTHONPATH $(VENV)/bin
ifeq ($(ROS_DISTRO),$(DISTRO))
  WITH_ROS := true
else ifneq ($(ROS_DISTRO),)
  $(error This shell has sourced $(ROS_DISTRO); use a new one for $(DISTRO))
else ifneq ($(ROS_SETUP),)
  WITH_ROS := source $(ROS_SETUP)
endif
# Each release builds into folders of its own. Humble's are colcon's usual ones.
SUFFIX := $(patsubst -humble,,-$(DISTRO))
FOLDERS := --build-base build$(SUFFIX) --install-base install$(SUFFIX)

.PHONY: demo setup test test-python test-ros test-long mutants lint bench docs workspace clean

demo: setup
	$(BIN)/ackermann go --map examples/site.yaml --goals examples/stations.csv

setup: $(VENV)/.installed

$(VENV)/.installed: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or newer is needed: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { echo "Python's venv module is needed: sudo apt install python3-venv"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS)) --editable '.[test]'
	touch $@

test: test-python $(if $(WITH_ROS),test-ros)

# Every test, also those marked `long`. With ROS, that takes over an hour.
test-long:
	$(MAKE) test PYTEST_FLAGS=--long

test-python: setup
	$(BIN)/pytest $(PYTEST_FLAGS) $(if $(WITH_ROS),--ignore test/bringup)

test-ros: workspace
	$(WITH_ROS) && colcon test $(FOLDERS) --return-code-on-test-failure --event-handlers console_direct+ \
	  --pytest-args $(ROS_TESTS) $(PYTEST_FLAGS)

workspace:
	$(if $(WITH_ROS),,$(error This needs ROS 2 Humble or Jazzy: source its setup.bash))
	$(WITH_ROS) && colcon build $(FOLDERS) --symlink-install

lint: setup
	$(BIN)/pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Changes the supervisor's code in small ways, and lists the changes that its unit tests miss.
mutants: setup
	$(BIN)/pip install --quiet --editable '.[mutation]'
	rm -rf mutants
	PYTHONPATH=. $(VENV)/bin/mutmut run
	$(BIN)/mutmut results

# Rewrites docs/figures.md. It needs ROS and Nav2, and an otherwise idle machine for hours.
bench: setup workspace
	$(WITH_ROS) && source install$(SUFFIX)/local_setup.bash && $(VENV)/bin/python benchmarks/figures.py $(SECTIONS)

# Rewrites the tables in docs/vehicle-file.md and docs/reasons.md from the declarations.
docs: setup
	$(BIN)/python docs/make_reference.py

clean:
	rm -rf $(VENV) .venv-jammy .venv-noble build{,-jazzy} install{,-jazzy} log *.egg-info
