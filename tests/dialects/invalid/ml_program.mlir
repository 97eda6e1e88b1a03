// expected-error @below {{immutable global must have an initial value}}
ml_program.global private @g : i32

// -----

func.func @f() {
  // expected-error @below {{undefined global: @g}}
  %0 = ml_program.global_load @g : i32
  return
}

// -----

ml_program.global private @g(1 : i32) : i32
func.func @f(%a: i32) {
  // expected-error @below {{cannot load from global typed 'i32' as 'f32'}}
  %0 = ml_program.global_load @g : f32
  return
}

// -----

ml_program.global private @g(1 : i32) : i32
func.func @f(%a: i32) {
  // expected-error @below {{cannot store to an immutable global @g}}
  ml_program.global_store @g = %a : i32
  return
}

// -----

ml_program.func @f() -> i32 {
  // expected-error @below {{has 0 operands, but enclosing function (@f) returns 1}}
  ml_program.return
}

// -----

// expected-error @below {{symbol declaration cannot have public visibility}}
ml_program.func @f()
