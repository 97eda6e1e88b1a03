module {
  func.func private @declared(i32 {acme.in}, f32) -> (i32 {acme.out = 1 : i64}, f32)
  func.func nested @"odd name"() -> ((i32) -> i32) attributes {no_inline, note}
  func.func @caller(%arg0: i32 {acme.in}, %arg1: f32) -> i32 {
    %0:2 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> (i32, f32)
    %f = constant @declared : (i32, f32) -> (i32, f32)
    %1:2 = call_indirect %f(%0#0, %arg1) {arg_attrs = [{acme.in}, {}]} : (i32, f32) -> (i32, f32)
    return {note} %1#0 : i32
  }
}
