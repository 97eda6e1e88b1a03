"""The stock passes. Pass `a-b` is the module or package `a_b`, imported when first named."""
