"""Compare with jaxlib, and print each difference. A script, since importing JAX starts threads."""

import difflib
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.interpreters import mlir
from jax._src.lib import xla_client
from jax._src.lib.mlir import ir
from jax.extend.backend import get_backend
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from nestpass.engine import PassManager
from nestpass.ir import Context, PrintOptions


def theirs(text, generic=False):
    with mlir.make_ir_context():
        return ir.Module.parse(text).operation.get_asm(print_generic_op_form=generic)


def compare(name, text):
    """Both print `text` alike, from either form. Returns it after `cse`."""
    custom, module = theirs(text), Context().parse(text)
    from_generic = Context().parse(theirs(text, True))
    for want, got in (
        (custom, str(module)),
        (custom, from_generic.to_text(PrintOptions(generic_hlo=False, bit_layout="bytes"))),
        (theirs(custom, True), theirs(Context().parse(custom).to_text(PrintOptions(True)), True)),
    ):
        for line in difflib.unified_diff(want.strip().split("\n"), got.strip().split("\n"), n=0):
            print(name, line[:300])
    with PassManager(executor="serial") as manager:
        manager.add("cse").run(module)
    theirs(str(module))
    return str(module)


def run(text, arguments):
    backend = get_backend("cpu")
    devices = xla_client.DeviceList(tuple(backend.devices()[:1]))
    program = backend.compile_and_load(text, devices, xla_client.CompileOptions())
    return program.execute([jax.device_put(each) for each in arguments])


def attention(w, x):
    scores = jax.nn.softmax((x @ w) @ (x @ w).T + jnp.where(np.tri(12, dtype=bool), 0, -9.0))
    return jnp.sum(jax.nn.gelu(scores @ x @ w) ** 2 / jnp.var(x))


def convolution(w, x):
    return jax.lax.conv(x[None, None], w[None, None], (2, 1), "SAME")


def scan(w, x):
    return jax.lax.scan(lambda carry, row: (jnp.tanh(w @ carry + row), carry), x[0], x)


def sort(w, x):
    return jnp.sort(x, axis=0), jnp.argsort(w), jnp.argmax(x), jax.lax.top_k(x, 2)


def sharded(w, x):
    mesh, spec = Mesh(np.array(jax.devices()[:1]), ("a",)), PartitionSpec("a")
    x = jax.lax.with_sharding_constraint(x, NamedSharding(mesh, spec))
    total = jax.shard_map(lambda y: jax.lax.psum(y, "a"), mesh=mesh, in_specs=spec, out_specs=spec)
    return total(x @ w)


def main():
    for path in sys.argv[1:]:
        compare(path, Path(path).read_text())
    random = np.random.default_rng(0)
    arguments = [random.normal(size=shape).astype("float32") for shape in ((4, 4), (12, 4))]
    for function in (jax.grad(attention), convolution, scan, sort, sharded):
        lowered = jax.jit(function).lower(*arguments)
        compare(function.__name__, lowered.as_text(debug_info=True))
        text = compare(function.__name__, lowered.as_text())
        for want, got in zip(run(lowered.as_text(), arguments), run(text, arguments), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-5)


if __name__ == "__main__":
    main()
