func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{dimension mismatch (4 vs. 3)}}
  %0 = vector.broadcast %v : vector<4xf32> to vector<2x3xf32>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has different number of elements}}
  %0 = vector.shape_cast %v : vector<4xf32> to vector<2x3xf32>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{mask index #1 out of range}}
  %0 = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %x: f32, %i: index) {
  // expected-error @below {{requires 2 indices}}
  %0 = vector.transfer_read %m[%i], %x : memref<4x4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @below {{base and result element types should match}}
  %0 = vector.load %m[%i, %i] : memref<4x4xf32>, vector<4xi32>
  return
}
// -----
func.func @f(%i: index) {
  // expected-error @below {{must specify an operand for each result vector dimension}}
  %0 = vector.create_mask %i : vector<2x2xi1>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{failed to verify that source operand and result have same element type}}
  %0 = "vector.reduction"(%v) <{kind = #vector.kind<add>}> : (vector<4xf32>) -> i32
  return
}
// -----
func.func @f(%x: f32, %v: vector<4xf32>) {
  // expected-error @below {{expected an indexing map for each vector operand}}
  %0 = vector.contract {indexing_maps = [], iterator_types = []} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{unsupported reduction type}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}
// -----
func.func @f(%v: vector<4xi32>, %a: vector<4x4xi32>) {
  // expected-error @below {{unsupported outerproduct type}}
  %0 = vector.outerproduct %v, %v, %a {kind = #vector.kind<maxnumf>} : vector<4xi32>, vector<4xi32>
  return
}
// -----
func.func @f(%v: vector<4xf32>, %k: vector<8xi1>) {
  // expected-error @below {{expects a 'vector<4xi1>' mask for the maskable operation}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<8xi1> -> f32
  return
}
// -----
func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{destination memref has lower rank than the result vector}}
  %0 = vector.load %m[%i] : memref<8xf32>, vector<2x2xf32>
  return
}
