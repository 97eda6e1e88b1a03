func.func @f() {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %r = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{symbol operand count does not equal memref symbol count: expected 0, got 1}}
  %r = memref.alloc()[%n] : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %r = memref.alloc() {alignment = 3} : memref<4xf32>
  return
}

// -----

// expected-error @below {{requires an ancestor op with AutomaticAllocationScope trait}}
%0 = memref.alloca() : memref<4xf32>

// -----

func.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be ranked or unranked memref of any type values, but got 'f32'}}
  "memref.dealloc"(%x) : (f32) -> ()
  return
}

// -----

func.func @f(%ms: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{unsupported layout for source memref type 'memref<4xf32, strided<[2]>>'}}
  %r = memref.realloc %ms : memref<4xf32, strided<[2]>> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{different memory spaces specified for source memref type 'memref<4xf32>' and result memref type 'memref<4xf32, 1>'}}
  %r = memref.realloc %m : memref<4xf32> to memref<4xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{different element types specified for source memref type 'memref<4xf32>' and result memref type 'memref<4xi32>'}}
  %r = memref.realloc %m : memref<4xf32> to memref<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{missing dimension operand for result type 'memref<?xf32>'}}
  %r = memref.realloc %m : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{unnecessary dimension operand for result type 'memref<4xf32>'}}
  %r = memref.realloc %m(%n) : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{along control flow edge from Operation memref.alloca_scope.return to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = memref.alloca_scope -> f32 {
  }
  return
}

// -----

// expected-error @below {{type should be static shaped memref, but got 'memref<?xf32>'}}
memref.global @g : memref<?xf32>

// -----

// expected-error @below {{initial value should be a unit or elements attribute}}
memref.global @g : memref<f32> = "text"

// -----

// expected-error @below {{type should be static shaped memref, but got 'memref<?xf32>'}}
"memref.global"() <{sym_name = "g", type = memref<?xf32>}> : () -> ()

// -----

// expected-error @below {{initial value should be a unit or elements attribute, but got 1 : i64}}
"memref.global"() <{initial_value = 1, sym_name = "g", type = memref<f32>}> : () -> ()

// -----

// expected-error @below {{initial value element expected to be of type 'f32', but was of type 'i32'}}
"memref.global"() <{initial_value = dense<1> : tensor<4xi32>, sym_name = "g", type = memref<4xf32>}> : () -> ()

// -----

// expected-error @below {{initial value shape expected to be 4 but was 2, 2}}
"memref.global"() <{initial_value = dense<1.0> : tensor<2x2xf32>, sym_name = "g", type = memref<4xf32>}> : () -> ()

// -----

func.func @f() {
  // expected-error @below {{'f' does not reference a valid global memref}}
  %r = memref.get_global @f : memref<4xf32>
  return
}

// -----

memref.global "private" @g : memref<4xf32>
// expected-error @below {{result type 'memref<f32>' does not match type 'memref<4xf32>' of the global memref @g}}
%0 = memref.get_global @g : memref<f32>

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{incorrect number of indices for load, expected 1 but got 0}}
  %r = memref.load %m[] : memref<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{invalid kind of type specified:}}
  %r = memref.load %x[] : f32
  return
}

// -----

func.func @f(%z: memref<f32>) {
  // expected-error @below {{failed to verify that result type matches element type of 'memref'}}
  %r = "memref.load"(%z) : (memref<f32>) -> i32
  return
}

// -----

func.func @f(%x: f32, %m: memref<4xf32>, %n: index) {
  // expected-error @below {{store index operand count not equal to memref rank}}
  memref.store %x, %m[%n, %n] : memref<4xf32>
  return
}

// -----

func.func @f(%a: i32, %z: memref<f32>) {
  // expected-error @below {{failed to verify that type of 'value' matches element type of 'memref'}}
  "memref.store"(%a, %z) : (i32, memref<f32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>, %mi: memref<4xi32>) {
  // expected-error @below {{requires the same element type for all operands}}
  memref.copy %m, %mi : memref<4xf32> to memref<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %z: memref<f32>) {
  // expected-error @below {{requires the same shape for all operands}}
  memref.copy %m, %z : memref<4xf32> to memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{too few indices}}
  memref.prefetch %m[], read, locality<0>, data : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{attribute 'localityHint' failed to satisfy constraint: 32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3}}
  memref.prefetch %m[%n], read, locality<4>, data : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{rw specifier has to be 'read' or 'write'}}
  memref.prefetch %m[%n], peek, locality<0>, data : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{cache type has to be 'data' or 'instr'}}
  memref.prefetch %m[%n], read, locality<0>, code : memref<4xf32>
  return
}

// -----

func.func @f(%x: f32, %m: memref<4xf32>) {
  // expected-error @below {{expects the number of subscripts to be equal to memref rank}}
  %r = memref.atomic_rmw addf %x, %m[] : (f32, memref<4xf32>) -> f32
  return
}

// -----

func.func @f(%x: f32, %z: memref<f32>) {
  // expected-error @below {{with kind 'addi' expects an integer type}}
  %r = memref.atomic_rmw addi %x, %z[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%a: i32, %mi: memref<4xi32>, %n: index) {
  // expected-error @below {{with kind 'mulf' expects a floating-point type}}
  %r = memref.atomic_rmw mulf %a, %mi[%n] : (i32, memref<4xi32>) -> i32
  return
}

// -----

func.func @f(%z: memref<f32>, %x: f32) {
  // expected-error @below {{expected single number of entry block arguments}}
  %r = memref.generic_atomic_rmw %z[] : memref<f32> {
    memref.atomic_yield %x : f32
  }
  return
}

// -----

func.func @f(%z: memref<f32>, %x: f32) {
  // expected-error @below {{expected block argument of the same type result type}}
  %r = memref.generic_atomic_rmw %z[] : memref<f32> {
  ^body(%p: i32):
    memref.atomic_yield %x : f32
  }
  return
}

// -----

func.func @f(%z: memref<f32>, %a: i32) {
  %r = memref.generic_atomic_rmw %z[] : memref<f32> {
  ^body(%p: f32):
    // expected-error @below {{types mismatch between yield op: 'i32' and its parent: 'f32'}}
    memref.atomic_yield %a : i32
  }
  return
}

// -----

func.func @f(%z: memref<f32>) {
  %r = memref.generic_atomic_rmw %z[] : memref<f32> {
  ^body(%p: f32):
    // expected-error @below {{body of 'memref.generic_atomic_rmw' should contain only operations with no side effects}}
    memref.store %p, %z[] : memref<f32>
    memref.atomic_yield %p : f32
  }
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index) {
  // expected-error @below {{expected at least 4 operands}}
  "memref.dma_start"(%z, %z, %n) : (memref<f32>, memref<f32>, index) -> ()
  return
}

// -----

func.func @f(%n: index, %z: memref<f32>) {
  // expected-error @below {{expected source to be of memref type}}
  "memref.dma_start"(%n, %z, %n, %z) : (index, memref<f32>, index, memref<f32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>, %z: memref<f32>, %n: index) {
  // expected-error @below {{expected at least 5 operands}}
  "memref.dma_start"(%m, %z, %n, %z) : (memref<4xf32>, memref<f32>, index, memref<f32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>, %x: f32, %z: memref<f32>, %n: index) {
  // expected-error @below {{expected source indices to be of index type}}
  "memref.dma_start"(%m, %x, %z, %n, %z) : (memref<4xf32>, f32, memref<f32>, index, memref<f32>) -> ()
  return
}

// -----

func.func @f(%z: memref<f32>, %x: f32) {
  // expected-error @below {{expected num elements to be of index type}}
  "memref.dma_start"(%z, %z, %x, %z) : (memref<f32>, memref<f32>, f32, memref<f32>) -> ()
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index) {
  // expected-error @below {{incorrect number of operands}}
  "memref.dma_start"(%z, %z, %n, %z, %n) : (memref<f32>, memref<f32>, index, memref<f32>, index) -> ()
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index, %x: f32) {
  // expected-error @below {{expected stride and num elements per stride to be of type index}}
  "memref.dma_start"(%z, %z, %n, %z, %n, %x) : (memref<f32>, memref<f32>, index, memref<f32>, index, f32) -> ()
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index) {
  // expected-error @below {{expected two stride related operands}}
  memref.dma_start %z[], %z[], %n, %z[], %n : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index) {
  // expected-error @below {{fewer/more types expected}}
  memref.dma_start %z[], %z[], %n, %z[] : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{expected tagIndices to have the same number of elements as the tagMemRef rank, expected 1, but got 0}}
  memref.dma_wait %m[], %n : memref<4xf32>
  return
}

// -----

func.func @f(%z: memref<f32>, %n: index) {
  // expected-error @below {{operand #0 must be unranked.memref of any type values or non-0-ranked.memref of any type values, but got 'memref<f32>'}}
  %r = memref.dim %z, %n : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{alignment must be power of 2}}
  %r = memref.assume_alignment %m, 12 : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{operand types and result types must match}}
  %r = "memref.distinct_objects"(%m) : (memref<4xf32>) -> memref<f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected at least one operand}}
  "memref.distinct_objects"() : () -> ()
  return
}

// -----

func.func @f(%z: memref<f32>) {
  // expected-error @below {{inferred type(s) 'memref<f32>', 'index' are incompatible with return type(s) of operation 'memref<i32>', 'index'}}
  %0:2 = memref.extract_strided_metadata %z : memref<f32> -> memref<i32>, index
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{operand type 'memref<4xf32>' and result type 'memref<5xf32>' are cast incompatible}}
  %r = memref.cast %m : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{operand type 'memref<4xf32>' and result type 'memref<4xf32, strided<[2]>>' are cast incompatible}}
  %r = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f(%u: memref<*xf32>) {
  // expected-error @below {{operand type 'memref<*xf32>' and result type 'memref<*xf32>' are cast incompatible}}
  %r = memref.cast %u : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{operand type 'memref<4xf32>' and result type 'memref<?xf32, 1>' are cast incompatible}}
  %r = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %s1: memref<1xindex>) {
  // expected-error @below {{element types of source and destination memref types should be the same}}
  %r = memref.reshape %m(%s1) : (memref<4xf32>, memref<1xindex>) -> memref<4xi32>
  return
}

// -----

func.func @f(%ms: memref<4xf32, strided<[2]>>, %s1: memref<1xindex>) {
  // expected-error @below {{source memref type should have identity affine map}}
  %r = memref.reshape %ms(%s1) : (memref<4xf32, strided<[2]>>, memref<1xindex>) -> memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %sd: memref<?xindex>) {
  // expected-error @below {{cannot use shape operand with dynamic length to reshape to statically-ranked memref type}}
  %r = memref.reshape %m(%sd) : (memref<4xf32>, memref<?xindex>) -> memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %s1: memref<1xindex>) {
  // expected-error @below {{length of shape operand differs from the result's memref rank}}
  %r = memref.reshape %m(%s1) : (memref<4xf32>, memref<1xindex>) -> memref<2x2xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{expected a permutation map}}
  %r = memref.transpose %mm (i, j) -> (i, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{expected a permutation map of same rank as the input}}
  %r = memref.transpose %mm (i) -> (i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{result type 'memref<4x4xf32>' is not equivalent to the canonical transposed input type 'memref<4x4xf32,}}
  %r = memref.transpose %mm (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%mbs: memref<8xi8, strided<[2]>>, %n: index) {
  // expected-error @below {{unsupported map for base memref type 'memref<8xi8, strided<[2]>>'}}
  %r = memref.view %mbs[%n][] : memref<8xi8, strided<[2]>> to memref<f32>
  return
}

// -----

func.func @f(%mb: memref<8xi8>, %n: index) {
  // expected-error @below {{different memory spaces specified for base memref type 'memref<8xi8>' and view memref type 'memref<f32, 1>'}}
  %r = memref.view %mb[%n][] : memref<8xi8> to memref<f32, 1>
  return
}

// -----

func.func @f(%mb: memref<8xi8>, %n: index) {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %r = memref.view %mb[%n][] : memref<8xi8> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{expected the number of 'offsets' to match the number of dynamic entries in 'static_offsets' (1 vs 0)}}
  %r = "memref.subview"(%m, %n) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (memref<4xf32>, index) -> memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected mixed offsets rank to match mixed sizes rank (2 vs 1) so the rank of the result type is well-formed.}}
  %r = memref.subview %m[0, 0] [1] [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected 1 offset values, got 2}}
  %r = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected offsets to be non-negative, but got -1}}
  %r = memref.subview %m[-1] [1] [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{different memory spaces specified for base memref type 'memref<4xf32>' and subview memref type 'memref<4xf32, 1>'}}
  %r = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32, 1>
  return
}

// -----

func.func @f(%mmod: memref<4xf32, affine_map<(i) -> (i mod 2)>>) {
  // expected-error @below {{base type 'memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>' is not strided}}
  %r = memref.subview %mmod[0] [4] [1] : memref<4xf32, affine_map<(i) -> (i mod 2)>> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result rank to be smaller or equal to the source rank, but got 'memref<4x4xf32>'}}
  %r = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result type to be 'memref<2xf32, strided<[1]>>' or a rank-reduced version. (mismatch of result sizes), but got 'memref<4xf32>'}}
  %r = memref.subview %m[0] [2] [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result element type to be 'f32', but got 'memref<4xi32>'}}
  %r = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result type to be 'memref<2xf32, strided<[1], offset: 1>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<2xf32>'}}
  %r = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{offset 0 is out-of-bounds: 4 >= 4}}
  %r = memref.subview %m[4] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: 4>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 4 >= 4}}
  %r = memref.subview %m[0] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{different element types specified for source type 'memref<4xf32>' and result memref type 'memref<4xi32>'}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xf32> to memref<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{expected result type with size = dynamic instead of 4 in dim = 0}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [%n], strides: [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result type with offset = 1 instead of 0}}
  %r = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [1] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected result type with stride = 2 instead of 1 in dim = 0}}
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [2] : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{has source rank 1 and result rank 2. This is not a collapse (1 < 2).}}
  %r = memref.collapse_shape %m [[0]] : memref<4xf32> into memref<4x4xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{invalid number of reassociation groups: found 2, expected 1}}
  %r = memref.collapse_shape %mm [[0], [1]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{reassociation indices must be contiguous}}
  %r = memref.collapse_shape %mm [[1, 0]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{reassociation index 2 is out of bounds}}
  %r = memref.collapse_shape %mm [[0, 1, 2]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{collapsed dim (0) must be dynamic if and only if reassociation group is dynamic}}
  %r = memref.collapse_shape %mm [[0, 1]] : memref<4x4xf32> into memref<?xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{collapsed dim size (8) must equal reassociation group size (16)}}
  %r = memref.collapse_shape %mm [[0, 1]] : memref<4x4xf32> into memref<8xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{rank 0 memrefs can only be extended/collapsed with/from ones}}
  %r = memref.collapse_shape %mm [] : memref<4x4xf32> into memref<f32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{expanded rank (2) inconsistent with number of reassociation indices (1)}}
  %r = memref.collapse_shape %mm [[0]] : memref<4x4xf32> into memref<4xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{expected collapsed type to be 'memref<16xf32>' but found 'memref<16xi32>'}}
  %r = memref.collapse_shape %mm [[0, 1]] : memref<4x4xf32> into memref<16xi32>
  return
}

// -----

func.func @f(%mg: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error @below {{invalid source layout map or collapsing non-contiguous dims}}
  %r = memref.collapse_shape %mg [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32>
  return
}

// -----

func.func @f(%mm: memref<4x4xf32>) {
  // expected-error @below {{has source rank 2 and result rank 1. This is not an expansion (2 > 1).}}
  %r = memref.expand_shape %mm [[0]] output_shape [4] : memref<4x4xf32> into memref<4xf32>
  return
}

// -----

func.func @f(%ms: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{expected expanded type to be 'memref<2x2xf32, strided<[4, 2]>>' but found 'memref<2x2xf32>'}}
  %r = memref.expand_shape %ms [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[2]>> into memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{expected number of static shape bounds to be equal to the output rank (2) but found 1 inputs instead}}
  %r = memref.expand_shape %m [[0, 1]] output_shape [2] : memref<4xf32> into memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{invalid output shape provided at pos 1}}
  %r = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<4xf32> into memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has 0 dynamic dims while output_shape has 1 values}}
  %r = "memref.expand_shape"(%m, %n) <{reassociation = [[0]], static_output_shape = array<i64: 4>}> : (memref<4xf32>, index) -> memref<4xf32>
  return
}
