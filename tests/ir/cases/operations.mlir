"t.a"() <{}> : () -> ()
// -----
"t.a"() <1> : () -> ()
// -----
"t.a"() <[affine_map<(d0) -> (d0)>]> {a = affine_map<(d0) -> (d0)>} : () -> ()
// -----
"t.a"() <{a = 1}> {a = 2} : () -> ()
// -----
"t.a"() <{a = loc("x"), d = distinct[0]<1>}> : () -> ()
// -----
"t.a"() <> : () -> ()
// -----
"t.a"() <{a} : () -> ()
// -----
"a"() : () -> ()
// -----
".a"() : () -> ()
// -----
"t.é \22"() : () -> ()
// -----
""() : () -> ()
// -----
"t.\00"() : () -> ()
// -----
"builtin.nothing"() : () -> ()
// -----
"arith.nothing"() : () -> ()
// -----
arith.nothing
// -----
nothing
// -----
"t.a"() : () -> ()
"t.a" : () -> ()
// -----
"t.a"( : () -> ()
// -----
"t.a"(%a,) : () -> ()
// -----
"t.a"(1) : () -> ()
// -----
"t.a"()

  // comment
"t.b"() : () -> ()
// -----
"t.a"() : i32
// -----
"t.a"() : (i32) -> ()
// -----
"t.a"() :
// -----
"t.a"()[^b] : () -> ()
// -----
"t.a"() () : () -> ()
// -----
"t.a"() ({}, {}) : () -> ()
// -----
"t.a"() ({},) : () -> ()
// -----
"t.a"() ({} : () -> ()
// -----
"t.a"() ({
^a:
}) : () -> ()
// -----
"t.a"() ({
^a():
}) : () -> ()
// -----
"t.a"() ({
^a:
^b:
}) : () -> ()
// -----
"t.a"() ({
^a:
"t.b"() : () -> ()
^a:
}) : () -> ()
// -----
"t.a"() ({
^a:
"t.b"()[^a] : () -> ()
}) : () -> ()
// -----
"t.a"() ({
"t.b"()[^y,
^x, ^y] : () -> ()
}) : () -> ()
// -----
"t.a"() ({
"t.b"()[^x] : () -> ()
"t.b"() : () -> ()
^x:
"t.b"() : () -> ()
}) : () -> ()
// -----
"t.a"() ({
"t.b"() ({
"t.b"()[^x] : () -> ()
}) : () -> ()
^x:
"t.b"() : () -> ()
}) : () -> ()
// -----
"t.a"() ({
^a(%x):
}) : () -> ()
// -----
"t.a"() ({
^a(%x: i32, %x: i32):
}) : () -> ()
// -----
"t.a"() ({
^a
}) : () -> ()
// -----
"t.a"() ({
^:
}) : () -> ()
// -----
"t.a"() ({
"t.b"() : () -> ()
// -----
"t.a"() ({
#a = 1
}) : () -> ()
// -----
^a:
// -----
}
// -----
%a
// -----
%a =
// -----
% = "t.a"() : () -> i1
// -----
%a = "t.a"() : () -> ()
// -----
%a = "t.a"() : () -> (i1, i1)
// -----
%a, %b = "t.a"() : () -> i1
// -----
%a, %a = "t.a"() : () -> (i1, i1)
// -----
%a:0 = "t.a"() : () -> ()
// -----
%a:x = "t.a"() : () -> ()
// -----
%a:1 = "t.a"() : () -> i1
"t.b"(%a#0, %a #0, %a#00) : (i1, i1, i1) -> ()
// -----
%a:2, %b, %c:2 = "t.a"() : () -> (i1, i2, i3, i4, i5)
"t.b"(%a, %a#1, %b, %c#1) : (i1, i2, i3, i5) -> ()
// -----
"t.a"() : () -> (i1, i1)
// -----
%a = "t.a"() : () -> i1
"t.b"(%a#1) : (i1) -> ()
// -----
"t.b"(%a#1) : (i1) -> ()
%a = "t.a"() : () -> i1
// -----
"t.b"(%a#1) : (i1) -> ()
%a:2 = "t.a"() : () -> (i1, i1)
// -----
"t.b"(%a#1) : (i2) -> ()
%a:2 = "t.a"() : () -> (i1, i1)
// -----
"t.b"(%a) : (i2) -> ()
%a = "t.a"() : () -> i1
// -----
"t.b"(%a) : (i2) -> ()
"t.b"(%a) : (i1) -> ()
// -----
%a = "t.a"() : () -> i1
"t.b"(%a) : (i2) -> ()
// -----
%a = "t.a"() : () -> i1
%a = "t.a"() : () -> i1
// -----
%a = "t.a"(%a) : (i1) -> i1
// -----
"t.b"(%z) : (i1) -> ()
"t.b"(%y, %z) : (i1, i1) -> ()
// -----
%a-b.$_ = "t.a"() : () -> i1
%007 = "t.a"(%a-b.$_) : (i1) -> i1
// -----
%1a = "t.a"() : () -> i1
// -----
"t.b"(%a) : (i1) -> ()
"t.r"() ({
%a = "t.a"() : () -> i1
}) : () -> ()
// -----
"t.r"() ({
%a = "t.a"() : () -> i1
}) : () -> ()
"t.b"(%a) : (i1) -> ()
// -----
"t.r"() ({
"t.b"(%a) : (i1) -> ()
}, {
%a = "t.a"() : () -> i1
}) : () -> ()
// -----
"t.r"() ({
"t.b"(%a) : (i1) -> ()
}, {
^b(%a: i1):
}) : () -> ()
// -----
%a = "t.r"() ({
%a = "t.a"() : () -> i1
}) : () -> i1
// -----
%a = "t.a"() : () -> i1
func.func @f() {
"t.b"(%a) : (i1) -> ()
return
}
// -----
func.func @f() {
"t.b"(%a) : (i1) -> ()
return
}
%a = "t.a"() : () -> i1
// -----
func.func @f() {
"t.b"(%a) : (i1) -> ()
return
}
func.func @g(%a: i1) {
return
}
// -----
func.func @f() {
"t.b"(%a) : (i1) -> ()
return
}
func.func @g() {
%a = "t.a"() : () -> i1
return
}
// -----
%a = "t.a"() : () -> i1
func.func @f() {
%a = "t.a"() : () -> i1
return
}
// -----
%a = "t.a"() : () -> i1
func.func @f(%b: i1) {
%c = "t.a"() : () -> i1
return
}
// -----
%a = "t.a"() : () -> i1
module {
"t.b"(%a) : (i1) -> ()
}
// -----
func.func @f(%a: i1, %a: i1) {
return
}
// -----
func.func @f(%a: i1) {
^b:
return
}
// -----
func.func @f(i1) {
^b(%a: i1):
return
}
// -----
func.func @f(i1) {
return
}
// -----
func.func @f(%a: i1) {
}
// -----
func.func @f() {
^a:
}
// -----
func.func @f() {
%a = arith.constant 1 : i32
}
// -----
func.func @f() {
return
return
}
// -----
func.func @f() {
"t.b"(%a) : (i1) -> ()
%a = "t.a"() : () -> i1
return
}
func.func @g() {
%a = "t.a"(%a) : (i1) -> i1
return
}
// -----
func.func @f() {
%a = "t.a"() ({
"t.b"(%a) : (i1) -> ()
}) : () -> i1
return
}
// -----
func.func @f() {
"t.r"() ({
"t.b"(%a) : (i1) -> ()
}) : () -> ()
"t.b"(%a) : (i1) -> ()
%a = "t.a"() : () -> i1
return
}
// -----
func.func @f() {
"t.r"(%a) ({
"t.b"(%a) : (i1) -> ()
}) : (i1) -> ()
%a = "t.a"() : () -> i1
return
}
// -----
func.func @f() {
return
^dead:
"t.b"(%a) : (i1) -> ()
%a = "t.a"() : () -> i1
return
}
// -----
func.func @f() {
return
^dead:
"t.r"() ({
"t.b"(%a) : (i1) -> ()
}) : () -> ()
%a = "t.a"() : () -> i1
return
}
// -----
func.func @f() {
"t.b"(%a) : (i1) -> ()
return
^dead(%a: i1):
return
}
// -----
func.func @f() {
"t.br"()[^a, ^b] : () -> ()
^a:
%a = "t.a"()[^b] : () -> i1
^b:
"t.b"(%a) : (i1) -> ()
return
}
// -----
func.func @f() {
"t.br"()[^a, ^a, ^b] : () -> ()
^b:
"t.br"()[^b, ^a] : () -> ()
^a:
return
^c:
"t.br"()[^c] : () -> ()
}
// -----
func.func @f() {
%a = "t.a"(%a) : (i1) -> i1
%b = "arith.addi"() : () -> i1
return
}
// -----
func.func @f() {
%b = "arith.addi"() : () -> i1
return
}
%b = "arith.addi"() : () -> i1
// -----
func.func @f() {
%b = "arith.addi"() : () -> i1
return
}
func.func @f() {
%b = "arith.addi"() : () -> i1
return
}
// -----
func.func @f() {
%b = "arith.addi"() : () -> i1
return
}
"t.r"() ({
func.func @g() {
%b = "arith.addi"() : () -> i1
return
}
}) : () -> ()
// -----
module {
func.func @f() {
%b = "arith.addi"() : () -> i1
return
}
}
module {
func.func private @f()
func.func private @f()
}
// -----
func.func @f() {
call @no() : () -> ()
call @no2() : () -> ()
return
}
func.func @g() {
call @no3() : () -> ()
return
}
// -----
func.func @f() {
"t.r"() ({
func.call @no() : () -> ()
}, {
func.call @no2() : () -> ()
}) : () -> ()
return
}
// -----
func.func @f() {
"t.r"() ({
func.call @no() : () -> ()
}) : () -> ()
return
}
// -----
func.func private @g()
module {
func.func @f() {
call @g() : () -> ()
return
}
}
// -----
func.func @f() {
func.func private @g()
return
}
// -----
"t.a"() {sym_name = "a"} : () -> ()
"t.a"() {sym_name = "a"} : () -> ()
// -----
"t.a"() <{sym_name = "a"}> : () -> ()
"t.a"() <{sym_name = "a"}> : () -> ()
// -----
return
// -----
func.return
// -----
module {}
// -----
module {}
module {}
// -----
module @a attributes {t.a} {}
// -----
module attributes {a} {}
// -----
module attributes {sym_visibility = "private"} {}
// -----
module @a attributes {sym_visibility = "other"} {}
// -----
module {
^a(%a: i1):
}
// -----
module {
^a:
^b:
}
// -----
builtin.module {
builtin.module @"a b" {
}
}
// -----
"builtin.module"() : () -> ()
// -----
"builtin.module"() ({}) : () -> ()
// -----
"builtin.module"() ({
^a:
}, {
^a:
}) : () -> ()
// -----
"builtin.module"() <{sym_name = "a"}> ({
^a:
}) {sym_name = "b"} : () -> ()
// -----
%a = "builtin.module"() ({
^a:
}) : () -> i1
// -----
"t.r"() ({
%a = unrealized_conversion_cast to i1
module {}
}) : () -> ()
// -----
"t.r"() ({
%a = builtin.unrealized_conversion_cast to i1
}) : () -> ()
// -----
func.func @f() {
"t.r"() ({
return
}) : () -> ()
return
}
// -----
func.func @f() {
"t.r"() ({
call @f() : () -> ()
}, {}) : () -> ()
return
}
// -----
func.func @f() {
%a = unrealized_conversion_cast to i1
return
}
// -----
func.func @f() {
module {}
return
}
// -----
#a = 1
#a = 2
// -----
!a = i1
!a = i1
// -----
#a = i1
!a = i2
"t.a"() {a = #a, b = !a} : () -> ()
// -----
#a.b = 1
// -----
!a.b = i1
// -----
#a 1
// -----
#a =
// -----
!a = 1
// -----
#a = #a
// -----
#a = [#b]
#b = 1
// -----
#a = loc(#b)
#b = loc("b")
// -----
"t.a"() {a = #a} : () -> ()
#a = 1
// -----
#0 = 1
#a-b = #0
"t.a"() {a = #a-b} : () -> ()
// -----
#a = 1
"t.a"() {a = #a : i32} : () -> ()
// -----
#a = #t.x<1>
: i32
"t.a"() {a = #a} : () -> ()
// -----
#a = 1 : i32
func.func @f() {
%a = arith.constant #a
return
}
// -----
"t.a"() : () -> () loc(#a)
// -----
"t.a"() : () -> () loc(#a)
#a = 1
// -----
#a = 1
"t.a"() : () -> () loc(#a)
// -----
"t.a"() : () -> () loc(fused[#a])
#a = loc("a")
// -----
"t.a"() : () -> () loc ( "a" )
// -----
"t.a"() : () -> ()
loc("a")
// -----
"t.a"() : () -> () loc
// -----
"t.a"() : () -> () loc("a"
// -----
"t.a"(%x) : (i1) -> () loc(#a)
// -----
"t.a"() {a = dense_resource<b> : tensor<1xi8>, b = dense_resource<a> : tensor<1xi8>} : () -> ()
{-# dialect_resources: {builtin: {a: "0x01000000ab", unused: "0x0100000001", b: "0x0100000002"}} #-}
// -----
{-# dialect_resources: {builtin: {"a b": "0x0100000001"}} #-}
"t.a"() {a = dense_resource<"a b"> : tensor<1xi8>} : () -> ()
// -----
{-# dialect_resources: {builtin: {a: "0x01"}} #-}
// -----
{-# dialect_resources: {builtin: {a: "text"}} #-}
// -----
{-# dialect_resources: {builtin: {a: "0x03000000ab"}} #-}
// -----
{-# dialect_resources: {builtin: {a: true}} #-}
// -----
{-# dialect_resources: {builtin: {a: "0x01000000",}} #-}
// -----
{-# dialect_resources: {}, external_resources: {} #-}
// -----
{-# external_resources: {tool: {b: true, s: "a\n", blob: "0x01000000ab"}} #-}
// -----
{-# external_resources: {tool: {a: 1}} #-}
// -----
{-# other: {} #-}
// -----
{-# #-}
// -----
"t.a"() : () -> () {-# #-}
// -----
$
// -----
é
// -----
"t.a"() {a = loc(fused<tensor<1xi1, affine_map<() -> ()>>>["a"]), b = loc("b"("c"("d")))} : () -> ()
