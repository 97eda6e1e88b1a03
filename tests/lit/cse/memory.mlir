// RUN: nestpass-opt %s --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: func @reads_between
//  CHECK-NEXT:   %[[X:.*]] = memref.load
//  CHECK-NEXT:   %[[Y:.*]] = memref.load
//  CHECK-NEXT:   return %[[X]], %[[Y]], %[[X]]
func.func @reads_between(%m: memref<i32>, %n: memref<i32>) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %n[] : memref<i32>
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: func @writes_between
//       CHECK:   memref.store
//  CHECK-NEXT:   memref.load
//  CHECK-NEXT:   "t.unknown"
//  CHECK-NEXT:   memref.load
//       CHECK:   }
//  CHECK-NEXT:   %[[LAST:.*]] = memref.load
//  CHECK-NEXT:   return %[[LAST]], %[[LAST]]
func.func @writes_between(%c: i1, %m: memref<i32>, %n: memref<i32>) -> (i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  memref.store %0, %n[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  "t.unknown"(%1) : (i32) -> ()
  %2 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %2, %n[] : memref<i32>
  }
  %3 = memref.load %m[] : memref<i32>
  %4 = memref.load %m[] : memref<i32>
  return %3, %4 : i32, i32
}

// CHECK-LABEL: func @loads_in_two_blocks
//  CHECK-NEXT:   memref.load
//       CHECK: ^bb1:
//  CHECK-NEXT:   memref.load
func.func @loads_in_two_blocks(%m: memref<i32>) -> (i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  cf.br ^next
^next:
  %1 = memref.load %m[] : memref<i32>
  return %0, %1 : i32, i32
}

// CHECK-LABEL: func @allocations_differ
//  CHECK-NEXT:   memref.alloc
//  CHECK-NEXT:   memref.alloc
func.func @allocations_differ() -> (memref<i32>, memref<i32>) {
  %0 = memref.alloc() : memref<i32>
  %1 = memref.alloc() : memref<i32>
  return %0, %1 : memref<i32>, memref<i32>
}
