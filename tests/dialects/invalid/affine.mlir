func.func @f(%m: memref<4x4xf32>) {
  affine.for %a = 0 to 4 {
    // expected-error @below {{operand cannot be used as a symbol}}
    %0 = affine.load %m[symbol(%a), 0] : memref<4x4xf32>
  }
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  scf.for %a = %i to %i step %i {
    // expected-error @below {{operand cannot be used as a dimension id}}
    %0 = affine.load %m[%a, 0] : memref<4x4xf32>
  }
  return
}
// -----
func.func @f() {
  affine.for %a = 0 to 4 {
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %b = 0 to %a {
    }
  }
  return
}
// -----
func.func @f() {
  affine.for %a = 0 to 4 {
    // expected-error @below {{dimensional operand cannot be used as a symbol}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%a]
  }
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @below {{affine map num results must equal memref rank}}
  %0 = affine.load %m[%i] : memref<4x4xf32>
  return
}
// -----
func.func @f(%i: index) {
  // expected-error @below {{mapping must produce one value}}
  %0 = "affine.apply"(%i) <{map = affine_map<(d) -> (d, d)>}> : (index) -> index
  return
}
// -----
func.func @f() {
  // expected-error @below {{requires 'max' prefix}}
  affine.for %a = affine_map<() -> (0, 1)>() to 4 {
  }
  return
}
// -----
func.func @f() {
  // expected-error @below {{expected step to be representable as a positive signed integer}}
  affine.for %a = 0 to 4 step -1 {
  }
  return
}
// -----
func.func @f(%x: f32) {
  %0 = affine.for %a = 0 to 4 iter_args(%b = %x) -> f32 {
    // expected-error @below {{types mismatch between yield op and its parent}}
    affine.yield %a : index
  }
  return
}
// -----
func.func @f() {
  // expected-error @below {{must all match}}
  affine.parallel (%a, %b) = (0) to (4) {
  }
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @below {{a reduction must be specified for each output}}
  %0 = affine.parallel (%a) = (0) to (4) -> f32 {
    affine.yield %x : f32
  }
  return
}
// -----
func.func @f(%i: index) {
  // expected-error @below {{no basis element may be statically non-positive}}
  %0:2 = affine.delinearize_index %i into (0, 2) : index, index
  return
}
