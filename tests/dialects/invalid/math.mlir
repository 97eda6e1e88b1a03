func.func @f(%a: i32) {
  // expected-error @below {{operand #0 must be floating-point-like, but got 'i32'}}
  %r = math.sqrt %a : i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be signless-integer-like, but got 'f32'}}
  %r = math.ctpop %x : f32
  return
}

// -----

func.func @f(%x: f32, %v: vector<4xi32>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %r = math.fpowi %x, %v : f32, vector<4xi32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{failed to verify that all of {operand, sin, cos} have same type}}
  %0:2 = "math.sincos"(%x) : (f32) -> (f32, f64)
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{failed to verify that result type has i1 element type and same shape as operands}}
  %r = "math.isnan"(%t) : (tensor<2xf32>) -> i1
  return
}
