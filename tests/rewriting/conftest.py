import pytest

from nestpass.engine.rewriting.registry import forget_rules


@pytest.fixture
def own_rules(request):
    """Forget the rules that a test registers. They would keep later passes off the workers."""
    yield
    forget_rules([request.module.__name__])
