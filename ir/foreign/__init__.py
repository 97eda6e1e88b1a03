"""The objects and types of other libraries: MLIR's Python bindings, JAX and torch-mlir."""
