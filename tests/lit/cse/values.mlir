// RUN: nestpass-opt %s -pass-pipeline="builtin.module(func.func(cse))" | FileCheck %s

// CHECK-LABEL: func @chain
//  CHECK-NEXT:   %[[SUM:.*]] = arith.addi
//  CHECK-NEXT:   %[[LESS:.*]] = arith.subi %[[SUM]]
//  CHECK-NEXT:   return %[[LESS]], %[[LESS]]
func.func @chain(%a: i32, %b: i32) -> (i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %a, %b : i32
  %2 = arith.subi %0, %b : i32
  %3 = arith.subi %1, %b : i32
  return %2, %3 : i32, i32
}

// CHECK-LABEL: func @commutes
//  CHECK-NEXT:   %[[P:.*]] = arith.muli
//  CHECK-NEXT:   %[[AB:.*]] = arith.subi
//  CHECK-NEXT:   %[[BA:.*]] = arith.subi
//  CHECK-NEXT:   return %[[P]], %[[P]], %[[AB]], %[[BA]]
func.func @commutes(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.muli %a, %b : i32
  %1 = arith.muli %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: func @flags_attributes_and_types_count
//  CHECK-NEXT:   arith.addi
//  CHECK-NEXT:   arith.addi {{.*}} overflow<nsw>
//  CHECK-NEXT:   arith.addi {{.*}} {marked}
//  CHECK-NEXT:   to i8
//  CHECK-NEXT:   to i16
func.func @flags_attributes_and_types_count(%a: i32) -> (i32, i32, i32, i8, i16) {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a overflow<nsw> : i32
  %2 = arith.addi %a, %a {marked} : i32
  %3 = arith.trunci %a : i32 to i8
  %4 = arith.trunci %a : i32 to i16
  return %0, %1, %2, %3, %4 : i32, i32, i32, i8, i16
}

// CHECK-LABEL: func @floats_compare_by_bits
//  CHECK-NEXT:   %[[PLUS:.*]] = arith.constant 0.0
//  CHECK-NEXT:   %[[MINUS:.*]] = arith.constant -0.0
//  CHECK-NEXT:   %[[NAN:.*]] = arith.constant 0x7FC00000
//  CHECK-NEXT:   return %[[PLUS]], %[[MINUS]], %[[NAN]], %[[NAN]]
func.func @floats_compare_by_bits() -> (f32, f32, f32, f32) {
  %0 = arith.constant 0.0 : f32
  %1 = arith.constant -0.0 : f32
  %2 = arith.constant 0x7FC00000 : f32
  %3 = arith.constant 0x7FC00000 : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// Erasure waits for the end, so what only a dead operation uses stays for one run.
// CHECK-LABEL: func @dead
//  CHECK-NEXT:   arith.addi
//  CHECK-NEXT:   call @dead
//  CHECK-NEXT:   return
func.func @dead(%a: i32, %m: memref<i32>) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1 = arith.muli %0, %0 : i32
  %2 = memref.load %m[] : memref<i32>
  %3 = memref.alloc() : memref<i32>
  %4 = call @dead(%a, %m) : (i32, memref<i32>) -> i32
  return %a : i32
}
