module {
  module @named attributes {acme.flag, sym_visibility = "private"} {
    module {
    }
  }
  func.func @casts(%arg0: i32) {
    %0 = builtin.unrealized_conversion_cast to f32
    %1:2 = builtin.unrealized_conversion_cast %arg0, %0 : i32, f32 to index, i1 {note}
    return
  }
}
