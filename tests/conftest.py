import os

import pytest
from hypothesis import settings
from loguru import logger

# Or importing NumPy would start threads, after which every worker is spawned, slowly.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", deadline=None, max_examples=20_000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(params=["serial", "thread", "process"])
def executor(request):
    return request.param


@pytest.fixture
def log():
    """The lines that `verbose=True` logs."""
    lines = []
    sink = logger.add(lines.append, format="{message}")
    yield lines
    logger.remove(sink)


def pytest_collection_modifyitems(items):
    """Dask leaves threads behind, after which every worker is spawned, slowly. So it goes last."""
    items.sort(key=lambda item: item.name.endswith("[dask]"))
