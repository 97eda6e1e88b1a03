// RUN: not nestpass-opt %s -split-input-file -verify-diagnostics 2>&1 | FileCheck %s

// CHECK-DAG: :4:4: error: expected error "never" was not produced
// expected-error @below {{never}}
func.func private @quiet()

// -----

// CHECK-DAG: :11:10: error: unexpected error: use of undeclared
func.func @loud() {
  return %missing : i32
}

// -----

// CHECK-DAG: :17:4: error: found start of regex with no end
// expected-error-re @below {{an {{open}}
func.func private @malformed()
