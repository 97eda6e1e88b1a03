"""Types, attributes and locations: immutable, interned, compared by identity."""
