shape.function_library @library attributes {note} { func @same(%a: !shape.value_shape) -> !shape.shape { %0 = shape_of %a : !shape.value_shape -> !shape.shape  return %0 : !shape.shape } } mapping {acme.op = @same}
func.func @shapes(%t: tensor<?x2xf32>) {
  %0 = shape.const_shape [1, 2] : tensor<2xindex>
  %1 = shape.const_shape {note} [] : !shape.shape
  %2 = shape.const_shape [3, 3] : !shape.shape
  %n = shape.const_size 4
  %s = shape.shape_of %t : tensor<?x2xf32> -> tensor<2xindex>
  %w = shape.cstr_broadcastable %0, %s : tensor<2xindex>, tensor<2xindex>
  %r = shape.assuming %w -> (tensor<2xindex>) { shape.assuming_yield %s : tensor<2xindex> } {note}
  shape.assuming %w {}
  %p = shape.reduce(%2, %n) : !shape.shape -> !shape.size { ^bb0(%i: index, %e: !shape.size, %a: !shape.size): shape.yield %e : !shape.size }
  return
}
