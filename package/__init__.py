"""A parallel pass engine for MLIR. See `nestpass.ir`, `nestpass.engine`, `nestpass.instrument`."""
