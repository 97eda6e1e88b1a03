"""Utilities that restructure code: outlining a region, and unrolling and tiling loops."""
