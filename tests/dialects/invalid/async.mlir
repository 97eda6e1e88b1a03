func.func @f(%t: !async.token) {
  // expected-error @below {{awaiting on a token must have empty result}}
  %0 = "async.await"(%t) : (!async.token) -> f32
  return
}

// -----

func.func @f(%t: !async.token) {
  // expected-error @below {{'g' does not reference a valid async function}}
  %0 = async.call @g() : () -> !async.token
  return
}

// -----

// expected-error @below {{result type must be async value type or async token type, but got 'f32'}}
async.func @f() -> f32 { async.return }

// -----

async.func @f() -> !async.value<f32> {
  // expected-error @below {{operand types do not match the types returned from the parent FuncOp}}
  async.return
}
