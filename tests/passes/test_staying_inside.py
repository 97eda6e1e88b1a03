"""Stock verifiers and patterns look no further than their anchor, so the cache ignores the rest."""

import pytest
from cache.cached_runs import Cached
from support import forget_registrations

GLOBAL = """llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}"""
BRANCHES = """func.func @f(%c: i1, %a: i32) {
  %0 = scf.if %c -> i32 { "t.use"() : () -> ()  scf.yield %a : i32 } else {
    %1 = "t.make"() : () -> i32  scf.yield %1 : i32 }
  scf.if %c { "t.use"() : () -> () }
  "t.use"(%0, %c) : (i32, i1) -> ()
  return
}"""


@pytest.mark.parametrize("text", [GLOBAL, BRANCHES], ids=["global", "branches"])
def test_a_new_function_leaves_the_others_cached(text, tmp_path, monkeypatch):
    forget_registrations(monkeypatch)
    cached = Cached(tmp_path)
    cached(text, "any(canonicalize)")
    assert cached(text + "\nfunc.func @new() { return }", "any(canonicalize)") == (1, 1)
