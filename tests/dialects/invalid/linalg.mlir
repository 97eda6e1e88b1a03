func.func @f(%t: tensor<4x4xf32>, %m: memref<4x4xf32>) {
  // expected-error @below {{expected to have pure tensor or buffer semantics}}
  linalg.copy ins(%t : tensor<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  linalg.copy ins(%t : tensor<4x4xf32>) outs(%t : tensor<4x4xf32>)
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{rank (2) to match the result rank of indexing_map}}
  linalg.dot ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  %e = memref.alloc() : memref<5x4xf32>
  // expected-error @below {{operand #1 has shape's dimension #0 to be 4, but found 5}}
  linalg.matmul ins(%m, %e : memref<4x4xf32>, memref<5x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @below {{expected fill value type ('index') to match output element type ('f32')}}
  linalg.fill ins(%i : index) outs(%m : memref<4x4xf32>)
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{permutation is not valid}}
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 1]
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  linalg.generic {indexing_maps = [affine_map<(a, b) -> (a, b)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<4x4xf32>) {
  ^bb0(%a: f32):
    // expected-error @below {{type of yield operand 1 ('index') doesn't match}}
    linalg.yield %i : index
  }
  return
}
// -----
func.func @f() {
  // expected-error @below {{unexpected iterator_type (sideways)}}
  linalg.generic {indexing_maps = [], iterator_types = ["sideways"]} {
    linalg.yield
  }
  return
}
// -----
func.func @f() {
  // expected-error @below {{expected parent op with LinalgOp interface}}
  %0 = linalg.index 0 : index
  return
}
// -----
func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{invalid inner_dims_pos vector}}
  %0 = linalg.pack %t inner_dims_pos = [2] inner_tiles = [2] into %t : tensor<4x4xf32> -> tensor<4x4xf32>
  return
}
// -----
func.func @f(%a: tensor<8xf32>, %b: tensor<4x2xf32>, %n: index) {
  // expected-error @below {{mismatch in inner tile sizes}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%n] into %b : tensor<8xf32> -> tensor<4x2xf32>
  return
}
