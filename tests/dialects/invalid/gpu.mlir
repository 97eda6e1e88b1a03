func.func @f(%a: f32) {
  // expected-error @below {{expected either an op attribute or a non-empty body}}
  %0 = gpu.all_reduce %a {} : (f32) -> f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{`and` reduction operation is not compatible with type 'f32'}}
  %0 = gpu.all_reduce and %a {} : (f32) -> f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{expected two region arguments}}
  %0 = gpu.all_reduce %a { ^b(%x: f32): gpu.yield %x : f32 } : (f32) -> f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{cluster size 3 is not a power of two}}
  %0 = gpu.subgroup_reduce add %a cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{offset must be in the range [0, 4)}}
  %0:2 = gpu.rotate %a, 8, 4 : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{lane must be specified for `specific_lane` broadcast}}
  %0 = gpu.subgroup_broadcast %a, specific_lane : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{address space must be address_space<workgroup>}}
  %0 = gpu.dynamic_shared_memory : memref<?xi8>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error @below {{arguments have incompatible shape}}
  gpu.memcpy %a, %b : memref<2xf32>, memref<3xf32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected the closest surrounding module to have the 'gpu.container_module' attribute}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected memref type in attribution}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) workgroup(%w : f32) { gpu.terminator }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{unexpected number of region arguments}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({ gpu.terminator }) : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{incompatible distribution dimensions from 'vector<4xf32>' to 'vector<2xf32>' with warp size = 4}}
  %0 = gpu.warp_execute_on_lane_0(%n)[4] -> (vector<2xf32>) { %v = arith.constant dense<0.0> : vector<4xf32>  gpu.yield %v : vector<4xf32> }
  return
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%a: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @below {{kernel container 'other' is undefined}}
  gpu.launch_func @other::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%a: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @below {{kernel function '@m::@other' is undefined}}
  gpu.launch_func @m::@other blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%a: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @below {{kernel function is missing the 'gpu.kernel' attribute}}
  gpu.launch_func @m::@plain blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%a: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @below {{got 0 kernel operands but expected 1}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%a: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @below {{type of function argument 0 does not match}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
  return
}
}

// -----

gpu.module @m {
  // expected-error @below {{expected void return type for kernel function}}
  gpu.func @k() -> f32 kernel { gpu.return }
}

// -----

gpu.module @m {
  gpu.func @k() -> f32 {
    // expected-error @below {{expected 1 result operands}}
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{gpu.func requires named arguments}}
  gpu.func @k(f32) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @below {{expected memory space private in attribution}}
  gpu.func @k() private(%p : memref<f32, #gpu.address_space<workgroup>>) { gpu.return }
}

// -----

// expected-error @below {{MMAMatrixType must have exactly two dimensions}}
func.func private @f(!gpu.mma_matrix<16xf16, "AOp">)

// -----

// expected-error @below {{MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64}}
func.func private @f(!gpu.mma_matrix<16x16xi1, "AOp">)

// -----

func.func @f(%a: !gpu.mma_matrix<4x4xf16, "COp">) {
  // expected-error @below {{operands must be in the order AOp, BOp, COp}}
  %0 = gpu.subgroup_mma_compute %a, %a, %a : !gpu.mma_matrix<4x4xf16, "COp">, !gpu.mma_matrix<4x4xf16, "COp"> -> !gpu.mma_matrix<4x4xf16, "COp">
  return
}
