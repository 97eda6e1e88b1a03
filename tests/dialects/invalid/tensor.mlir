func.func @f(%i: index) {
  // expected-error @below {{incorrect number of dynamic sizes, has 1, expected 0}}
  %0 = tensor.empty(%i) : tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>, %i: index) {
  // expected-error @below {{incorrect number of indices for extract_element}}
  %0 = tensor.extract %t[%i] : tensor<4x4xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{are cast incompatible}}
  %0 = tensor.cast %t : tensor<4x4xf32> to tensor<2x?xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{expected 2 offset values, got 1}}
  %0 = tensor.extract_slice %t[0] [2] [1] : tensor<4x4xf32> to tensor<2xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 4 >= 4}}
  %0 = tensor.extract_slice %t[3, 0] [2, 4] [1, 1] : tensor<4x4xf32> to tensor<2x4xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{expected dimension 0 of collapsed type to be static value of 16}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<8xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{concatenation dim must be less than the tensor rank}}
  %0 = tensor.concat dim(2) %t : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>, %x: f32) {
  // expected-error @below {{expected the block to have 2 arguments}}
  %0 = tensor.pad %t low[0, 0] high[0, 0] {
  ^bb0(%a: index):
    tensor.yield %x : f32
  } : tensor<4x4xf32> to tensor<4x4xf32>
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{operand #0 must be tensor of any type values}}
  %0 = "tensor.rank"(%m) : (memref<4x4xf32>) -> index
  return
}
