"""The code of the user that a run depends on. Workers are sent it, and cache keys cover it."""
