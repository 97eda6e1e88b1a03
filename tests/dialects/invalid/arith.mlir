func.func @f() {
  // expected-error @below {{integer return type must be signless}}
  %r = arith.constant 1 : si32
  return
}

// -----

func.func @f() {
  // expected-error @below {{value must be an integer, float, or elements attribute}}
  %r = arith.constant "text" : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{scalable vectors with elements attribute is not supported unless it's a vector splat}}
  %r = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{failed to verify that all of {value, result} have same type}}
  %r = "arith.constant"() <{value = 1 : i32}> : () -> i64
  return
}

// -----

func.func @f() {
  // expected-error @below {{requires attribute 'value'}}
  %r = "arith.constant"() : () -> i64
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be signless-integer-like, but got 'f32'}}
  %r = arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operand #0 must be floating-point-like, but got 'i32'}}
  %r = arith.addf %a, %a : i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{to be one of: none, reassoc, nnan, ninf, nsz, arcp, contract, afn, fast}}
  %r = arith.addf %x, %x fastmath<quick> : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{to be one of: none, nsw, nuw}}
  %r = arith.addi %a, %a overflow<wrap> : i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge}}
  %r = arith.cmpi less, %a, %a : i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expected 2 operands, but found 1}}
  %r = "arith.addi"(%a) : (i32) -> i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{requires a single operand}}
  %r = "arith.negf"() : () -> f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{requires one result}}
  "arith.addi"(%a, %a) : (i32, i32) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{requires zero regions}}
  %r = "arith.addi"(%a, %a) ({}) : (i32, i32) -> i32
  return
}

// -----

func.func @f(%a: i32, %l: i64) {
  // expected-error @below {{requires the same type for all operands and results}}
  %r = "arith.addi"(%a, %l) : (i32, i64) -> i32
  return
}

// -----

func.func @f(%te: tensor<2xf32, "e">, %t: tensor<2xf32>) {
  // expected-error @below {{requires the same encoding for all operands and results}}
  %r = "arith.addf"(%te, %t) : (tensor<2xf32, "e">, tensor<2xf32>) -> tensor<2xf32, "e">
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{inferred type(s) 'tensor<2xf32>' are incompatible with return type(s) of operation 'tensor<?xf32>'}}
  %r = "arith.negf"(%t) : (tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: i32, %l: i64) {
  // expected-error @below {{requires all operands to have the same type}}
  %r = "arith.cmpi"(%a, %l) <{predicate = 0}> : (i32, i64) -> i1
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{failed to verify that result type has i1 element type and same shape as operands}}
  %r = "arith.cmpi"(%a, %a) <{predicate = 0}> : (i32, i32) -> vector<4xi1>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{if a result is non-scalar, then at least one operand must be non-scalar}}
  %0:2 = arith.addui_extended %a, %a : i32, vector<4xi1>
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below {{if an operand is non-scalar, then all results must be non-scalar}}
  %0:2 = arith.addui_extended %v, %v : vector<4xi32>, i1
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below {{all non-scalar operands/results must have the same shape and base type}}
  %0:2 = arith.addui_extended %v, %v : vector<4xi32>, vector<2xi1>
  return
}

// -----

func.func @f(%vc: vector<4xi1>, %t: tensor<2xf32>) {
  // expected-error @below {{failed to verify that condition is signless i1 or has matching shape}}
  %r = arith.select %vc, %t, %t : vector<4xi1>, tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{operand type 'tensor<2xf32>' and result type 'tensor<2xf64, "e">' are cast incompatible}}
  %r = arith.extf %t : tensor<2xf32> to tensor<2xf64, "e">
  return
}

// -----

func.func @f(%c: i1, %a: i32) {
  // expected-error @below {{expected 3 operands}}
  %r = arith.select %c, %a : i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operand type 'i32' and result type 'i8' are cast incompatible}}
  %r = arith.extsi %a : i32 to i8
  return
}

// -----

func.func @f(%h: f16) {
  // expected-error @below {{operand type 'f16' and result type 'f32' are cast incompatible}}
  %r = arith.truncf %h : f16 to f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operand type 'i32' and result type 'f16' are cast incompatible}}
  %r = arith.bitcast %a : i32 to f16
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{operand type 'i32' and result type 'i64' are cast incompatible}}
  %r = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%v: vector<4xi32>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %r = arith.extui %v : vector<4xi32> to vector<2xi64>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{failed to verify that input and output have the same tensor dimensions}}
  %r = arith.extf %t : tensor<2xf32> to tensor<?xf64>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{operand types 'f32', 'f32' and result type 'f16' are cast incompatible}}
  %r = arith.scaling_extf %x, %x : f32, f32 to f16
  return
}
