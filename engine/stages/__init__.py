"""What a pipeline is made of, and the planner that makes those of a pass manager."""
