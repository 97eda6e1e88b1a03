import pytest
from cached_runs import Cached
from support import forget_registrations


@pytest.fixture(autouse=True)
def without_other_tests_plugins(monkeypatch):
    """What other tests have registered would be in every key, and might keep entries in place."""
    forget_registrations(monkeypatch, "probes", "cache_probes", "stress")


@pytest.fixture
def cached(tmp_path, executor):
    return Cached(tmp_path / "cache", executor)
