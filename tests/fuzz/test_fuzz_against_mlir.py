"""Random text prints as mlir-opt prints it. FUZZ_SECONDS makes each test run that long."""

import pytest
from fuzz.generate import Generator, seeds
from fuzz.reference import assert_same, holding


@pytest.mark.parametrize("kind", ["float", "integer", "dense", "affine"])
def test_attributes(kind):
    for seed in seeds(1):
        make = getattr(Generator(seed), kind)
        assert_same([holding(make()) for _ in range(300)], hex_above=6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"generic": True, "debug_info": True},
        {"debug_info": True},
        {"debug_info": True, "local_scope": True},
        {"debug_info": True, "pretty_debug_info": True},
        {"debug_info": True, "skip_regions": True},
        {"value_users": True},
        {"value_users": True, "name_locations": True, "generic": True},
        {"name_locations": True},
        {"unique_ids": True, "assume_verified": True},
        {"elide_above": 1, "elide_resources_above": 5},
    ],
    ids=",".join,
)
def test_modules(options):
    for seed in seeds(1):
        generator = Generator(f"{seed} {options}")
        modules = [generator.module() for _ in range(12)]
        if "pretty_debug_info" in options:  # where mlir-opt spells out a long tuple in a location
            modules = [each.replace("i1, " * 16, "") for each in modules]
        assert_same(modules, **options)
