import pytest
from cached_runs import Cached

from nestpass.engine.pipeline import registry
from nestpass.engine.user_code import description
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
    monkeypatch.setattr(registry, "_PLUGINS", {})
    monkeypatch.setattr(description, "rule_registry", lambda: None)


@pytest.fixture
def cached(tmp_path, executor):
    return Cached(tmp_path / "cache", executor)
