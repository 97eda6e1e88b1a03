// RUN: nestpass-opt --mlir-print-op-generic --mlir-print-debuginfo %s \
// RUN:   | nestpass-opt -mlir-print-debuginfo -mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t

// CHECK-LABEL: func @scale
//  CHECK-NEXT:   arith.mulf %{{.*}}, %{{.*}} fastmath<nnan> : f32 loc("scale.c":3:9)
func.func @scale(%a: f32) -> f32 {
  %0 = arith.mulf %a, %a fastmath<nnan> : f32 loc("scale.c":3:9)
  return %0 : f32
}
