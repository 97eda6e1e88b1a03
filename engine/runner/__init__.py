"""Running a list of stages on one anchor. The runner knows stages only by their interface."""
