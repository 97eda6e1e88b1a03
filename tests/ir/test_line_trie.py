"""The trie of known lines reads valid and damaged text just as the full parser does."""

from unittest import mock

import pytest
from fuzz.generate import Generator, seeds
from support import parse

from nestpass.ir import ParseError, PrintOptions
from nestpass.ir.text import parser, templates

pytestmark = pytest.mark.skipif(
    not parser.__file__.endswith(".py"), reason="compiled code cannot be patched"
)


def outcome(text):
    try:
        return parse(text).to_text(PrintOptions(generic=True, debug_info=True))
    except ParseError as error:
        return str(error)


def disagreements():
    for seed in seeds(25):
        generator = Generator(seed)
        valid = generator.module()
        for text in [valid, *[generator.damaged(valid) for _ in range(8)]]:
            with_trie = outcome(text)
            with mock.patch.object(parser, "learn"):
                if with_trie != outcome(text):
                    yield text


def test_the_trie_agrees_with_the_full_parser():
    assert next(disagreements(), None) is None


def test_a_fault_in_the_trie_shows():
    merged = templates._merged

    def one_column_off(known, template, is_by_name):
        template.name_offset += 1
        return merged(known, template, is_by_name)

    with mock.patch.object(templates, "_merged", one_column_off):
        assert next(disagreements(), None) is not None
