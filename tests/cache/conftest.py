from types import SimpleNamespace

import pytest
from cached_runs import Cached

from nestpass.engine import registry, user_code
from nestpass.ir.core import context

OUR_MODULES = ("nestpass.", "probes", "cache_probes", "stress")


@pytest.fixture(autouse=True)
def without_other_tests_plugins(monkeypatch):
    """What other tests have registered would be in every key, and might keep entries in place."""
    known = registry._REGISTERED.items()
    ours = {name: each for name, each in known if each.source.__module__.startswith(OUR_MODULES)}
    for name in registry._REGISTERED.keys() - ours.keys():
        monkeypatch.delitem(registry._REGISTERED, name)
    for name in list(context._FOR_NEW_CONTEXTS):
        monkeypatch.delitem(context._FOR_NEW_CONTEXTS, name)
    monkeypatch.setattr(registry, "_PLUGINS", [])
    no_rules = SimpleNamespace(_FOLDS={}, _CANONICAL={}, _MATERIALIZERS={})
    monkeypatch.setattr(user_code, "rules", no_rules)


@pytest.fixture
def cached(tmp_path, executor):
    return Cached(tmp_path / "cache", executor)
