// RUN: nestpass-opt %s -cse -mlir-print-op-generic | FileCheck %s

// A default counts the same written or omitted, and an unordered load is an ordinary read.
// CHECK-LABEL: sym_name = "plain"
//       CHECK:   %[[X:.*]] = "llvm.load"
//  CHECK-NEXT:   %[[Y:.*]] = "llvm.load"{{.*}} ordering = 1
//  CHECK-NEXT:   "func.return"(%[[X]], %[[X]], %[[Y]], %[[Y]])
func.func @plain(%p: !llvm.ptr) -> (i32, i32, i32, i32) {
  %0 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  %1 = "llvm.load"(%p) <{ordering = 0}> : (!llvm.ptr) -> i32
  %2 = "llvm.load"(%p) <{alignment = 4, ordering = 1}> : (!llvm.ptr) -> i32
  %3 = "llvm.load"(%p) <{alignment = 4, ordering = 1}> : (!llvm.ptr) -> i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: sym_name = "volatile"
//       CHECK:   "llvm.load"
//  CHECK-NEXT:   volatile_
//  CHECK-NEXT:   volatile_
//  CHECK-NEXT:   "llvm.load"
func.func @volatile(%p: !llvm.ptr) -> (i32, i32) {
  %0 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  %1 = "llvm.load"(%p) <{volatile_}> : (!llvm.ptr) -> i32
  %2 = "llvm.load"(%p) <{volatile_}> : (!llvm.ptr) -> i32
  %3 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %0, %3 : i32, i32
}

// CHECK-LABEL: sym_name = "atomic"
//       CHECK:   "llvm.load"
//  CHECK-NEXT:   ordering = 4
//  CHECK-NEXT:   ordering = 4
//  CHECK-NEXT:   "llvm.load"
//  CHECK-NEXT:   "llvm.fence"
//  CHECK-NEXT:   "llvm.load"
func.func @atomic(%p: !llvm.ptr) -> (i32, i32, i32) {
  %0 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  %1 = "llvm.load"(%p) <{alignment = 4, ordering = 4}> : (!llvm.ptr) -> i32
  %2 = "llvm.load"(%p) <{alignment = 4, ordering = 4}> : (!llvm.ptr) -> i32
  %3 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  "llvm.fence"() <{ordering = 7}> : () -> ()
  %4 = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %0, %3, %4 : i32, i32, i32
}
