emitc.include <"stdio.h">
emitc.include "mine.h"
emitc.global static const @table : !emitc.array<2x2xi32> = dense<[[1, 2], [3, 4]]>
emitc.global extern @count : i32
emitc.global @limit : f32 = 1.5
emitc.global @null : !emitc.ptr<i8> = #emitc.opaque<"NULL">
emitc.class @holder { emitc.field @size : i32 = 4  emitc.field @data : !emitc.array<1xf32> {note} }
emitc.func private @outside(i32) -> i32 attributes {specifiers = ["extern"]}
emitc.func @flow(%n: index, %i: i32, %c: i1) -> i32 {
  %v = "emitc.variable"() <{value = 0 : i32}> : () -> !emitc.lvalue<i32>
  %p = emitc.address_of %v : !emitc.lvalue<i32>
  %d = emitc.dereference %p : !emitc.ptr<i32>
  emitc.for %a = %n to %n step %n { emitc.for %b = %i to %i step %i : i32 { emitc.assign %b : i32 to %v : !emitc.lvalue<i32> } } {note}
  emitc.for %a = %n to %n step %n {}
  emitc.if %c { emitc.verbatim "// a" } else { emitc.verbatim "// b" }
  emitc.if %c {}
  emitc.switch %i : i32 case 1 { emitc.verbatim "// c" emitc.yield } case 2 { emitc.yield } default { emitc.verbatim "// d" }
  %e = emitc.expression %i, %c : (i32, i1) -> i32 { %0 = emitc.conditional %c, %i, %i : i32  emitc.yield %0 : i32 }
  emitc.do { emitc.verbatim "// e" } while { %0 = emitc.expression %i : (i32) -> i1 { %1 = emitc.cmp lt, %i, %i : (i32, i32) -> i1  emitc.yield %1 : i1 }  emitc.yield %0 : i1 }
  %r = emitc.call @outside(%i) : (i32) -> i32
  %o = emitc.call_opaque "f"(%r) {args = [0 : index]} : (i32) -> !emitc.opaque<"T">
  emitc.return %r : i32
}
