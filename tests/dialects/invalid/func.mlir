// expected-error @below {{symbol declaration cannot have public visibility}}
func.func @f()

// -----

// expected-error @below {{arguments may only have dialect attributes}}
func.func private @f(i32 {plain})

// -----

// expected-error @below {{results may only have dialect attributes}}
func.func private @f() -> (i32 {plain})

// -----

// expected-error @below {{expected non-empty function body}}
func.func @f() {}

// -----

// expected-error @below {{'sym_visibility' is an inferred attribute and should not be specified in the explicit attribute dictionary}}
func.func @f() attributes {sym_visibility = "private"}

// -----

// expected-error @below {{expected SSA identifier}}
func.func @f(%p: i32, i32)

// -----

// expected-error @below {{expected type instead of SSA identifier}}
func.func @f(i32, %p: i32)

// -----

// expected-error @below {{visibility expected to be one of ["public", "private", "nested"], but got "hidden"}}
"func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "hidden"}> ({}) : () -> ()

// -----

// expected-error @below {{requires attribute 'sym_name'}}
"func.func"() <{function_type = () -> ()}> ({}) : () -> ()

// -----

// expected-error @below {{expects argument attribute array to have the same number of elements as the number of function arguments, got 1, but expected 0}}
"func.func"() <{arg_attrs = [{}], function_type = () -> (), sym_name = "f", sym_visibility = "private"}> ({}) : () -> ()

// -----

// expected-error @below {{entry block must have 1 arguments to match function signature}}
"func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
  func.return
}) : () -> ()

// -----

// expected-error @below {{type of entry block argument #0('f32') must match the type of the corresponding argument in function signature('i32')}}
"func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
^entry(%p: f32):
  func.return
}) : () -> ()

// -----

func.func @f() -> i32 {
  // expected-error @below {{has 0 operands, but enclosing function (@f) returns 1}}
  return
}

// -----

func.func @f(%x: f32) -> i32 {
  // expected-error @below {{type of return operand 0 ('f32') doesn't match function result type ('i32') in function @f}}
  return %x : f32
}

// -----

// expected-error @below {{expects parent op 'func.func'}}
func.return

// -----

func.func @f() {
  // expected-error @below {{'missing' does not reference a valid function}}
  call @missing() : () -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{incorrect number of operands for callee}}
  call @f(%a, %a) : (i32, i32) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{incorrect number of results for callee}}
  %r = call @f() : () -> i32
  return
}

// -----

func.func private @g(f32)
func.func @f(%a: i32) {
  // expected-error @below {{operand type mismatch: expected operand type 'f32', but provided 'i32' for operand number 0}}
  call @g(%a) : (i32) -> ()
  return
}

// -----

func.func private @g() -> f32
// expected-error @below {{result type mismatch at index 0}}
%0 = func.call @g() : () -> i32

// -----

func.func @f() {
  // expected-error @below {{reference to undefined function 'missing'}}
  %r = constant @missing : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{reference to function with mismatched type}}
  %r = constant @f : (i32) -> ()
  return
}

// -----

func.func @f(%f: (i32) -> i32, %x: f32) {
  // expected-error @below {{failed to verify that callee input types match argument types}}
  %r = "func.call_indirect"(%f, %x) : ((i32) -> i32, f32) -> i32
  return
}

// -----

func.func @f(%f: (i32) -> i32, %a: i32) {
  // expected-error @below {{failed to verify that callee result types match result types}}
  %r = "func.call_indirect"(%f, %a) : ((i32) -> i32, i32) -> f32
  return
}
