// RUN: nestpass-opt %s --load-pass-plugin=%S/../../examples/first_pass.py \
// RUN:   --fold-idempotent=remarks=true --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @mask
//  CHECK-SAME:   (%[[X:.*]]: i32, %[[Y:.*]]: i32)
//  CHECK-NEXT:   %[[BOTH:.*]] = arith.andi %[[X]], %[[Y]]
//  CHECK-NEXT:   return %[[BOTH]]
func.func @mask(%x: i32, %y: i32) -> i32 {
  // expected-remark @below {{both operands are the same}}
  %same = arith.ori %x, %x : i32
  %both = arith.andi %same, %y : i32
  return %both : i32
}
