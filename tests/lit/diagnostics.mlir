// RUN: nestpass-opt %s -split-input-file -verify-diagnostics -cse | FileCheck %s
// RUN: not nestpass-opt %s -split-input-file 2>&1 | FileCheck %s --check-prefix=ERROR

func.func @parser() {
  // ERROR: diagnostics.mlir:7:10: error: use of undeclared
  // expected-error @+1 {{use of undeclared SSA value name}}
  return %missing : i32
}

// -----

func.func @verifier() -> i32 {
  // expected-error @below {{does not dominate this use}}
  %0 = arith.addi %1, %1 : i32
  %1 = arith.constant 1 : i32
  // expected-note @above {{operand defined here}}
  return %0 : i32
}

// -----

func.func @symbols() {
  call @absent() : () -> () // expected-error-re {{'{{[a-z]+}}' does not reference}}
  return
}

// -----

// CHECK-COUNT-3: // -----
// CHECK-LABEL: func @valid
//  CHECK-NEXT:   return
func.func @valid() {
  %0 = arith.constant 1 : i32
  return
}
