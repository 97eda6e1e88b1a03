"""The `tensor` dialect: what its table leaves to code."""

from ...declare.extension import DialectExtension
from . import elements, reshapes, slices

CODE = DialectExtension("tensor")

for _part in (elements, reshapes, slices):
    _part.extend(CODE)
for _name in "cast concat dim from_elements gather rank reshape scatter splat".split():
    CODE.op(_name, result_names=[_name])
for _name, _result in {
    "collapse_shape": "collapsed",
    "expand_shape": "expanded",
    "extract": "extracted",
    "extract_slice": "extracted_slice",
    "generate": "generated",
    "insert": "inserted",
    "insert_slice": "inserted_slice",
    "pad": "padded",
}.items():
    CODE.op(_name, result_names=[_result])
