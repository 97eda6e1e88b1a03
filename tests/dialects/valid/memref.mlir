#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0, d1)[s0] -> (d0 * 2 + d1 + s0)>
module {
  memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16 : i64}
  memref.global @blank : memref<f32> = uninitialized
  memref.global "private" @outside : memref<4xf32, 1>
  func.func @allocation(%arg0: index) {
    %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
    %alloc_0 = memref.alloc()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
    %alloca = memref.alloca(%arg0)[%arg0] : memref<?xi8, #map, 3>
    %0 = memref.realloc %alloc(%arg0) : memref<?xf32> to memref<?xf32>
    %1 = memref.realloc %alloc {alignment = 8 : i64} : memref<?xf32> to memref<8xf32>
    memref.dealloc %alloc : memref<?xf32>
    %2 = memref.get_global @table : memref<2xi32> {note}
    return
  }
  func.func @scopes(%arg0: index) {
    memref.alloca_scope  {
    } {note}
    %0 = memref.alloca_scope  -> (index) {
      memref.alloca_scope.return %arg0 : index
    }
    return
  }
  func.func @access(%arg0: memref<4x?xf32>, %arg1: memref<i8>, %arg2: index) {
    %0 = memref.load %arg0[%arg2, %arg2] {alignment = 4 : i64, nontemporal = true} : memref<4x?xf32>
    %1 = memref.load %arg1[] : memref<i8>
    memref.store %0, %arg0[%arg2, %arg2] {nontemporal = true} : memref<4x?xf32>
    memref.copy %arg0, %arg0 : memref<4x?xf32> to memref<4x?xf32>
    memref.prefetch %arg0[%arg2, %arg2], write, locality<3>, instr : memref<4x?xf32>
    memref.prefetch %arg1[], read, locality<0>, data : memref<i8>
    return
  }
  func.func @atomics(%arg0: memref<4xf32>, %arg1: memref<i8>, %arg2: i8, %arg3: index, %arg4: f32) {
    %0 = memref.atomic_rmw maxnumf %arg4, %arg0[%arg3] : (f32, memref<4xf32>) -> f32
    %1 = memref.atomic_rmw xori %arg2, %arg1[] : (i8, memref<i8>) -> i8
    %2 = memref.generic_atomic_rmw %arg0[%arg3] : memref<4xf32> {
    ^bb0(%arg5: f32):
      memref.atomic_yield %arg5 : f32
    } {note}
    return
  }
  func.func @dma(%arg0: memref<4x4xf32>, %arg1: memref<16xf32, 1>, %arg2: memref<1xi32>, %arg3: index) {
    memref.dma_start %arg0[%arg3, %arg3], %arg1[%arg3], %arg3, %arg2[%arg3] : memref<4x4xf32>, memref<16xf32, 1>, memref<1xi32>
    memref.dma_start %arg1[%arg3], %arg0[%arg3, %arg3], %arg3, %arg2[%arg3], %arg3, %arg3 : memref<16xf32, 1>, memref<4x4xf32>, memref<1xi32>
    memref.dma_wait %arg2[%arg3], %arg3 : memref<1xi32>
    return
  }
  func.func @queries(%arg0: memref<4x?xf32>, %arg1: memref<i8>, %arg2: memref<*xf32>, %arg3: index) {
    %dim = memref.dim %arg0, %arg3 : memref<4x?xf32>
    %dim_0 = memref.dim {note} %arg2, %arg3 : memref<*xf32>
    %0 = memref.rank %arg2 : memref<*xf32>
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x?xf32> -> index
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
    %base_buffer_1, %offset_2 = memref.extract_strided_metadata %arg1 : memref<i8> -> memref<i8>, index
    %assume_align = memref.assume_alignment %arg0, 16 : memref<4x?xf32>
    %1:2 = memref.distinct_objects %arg0, %arg1 : memref<4x?xf32>, memref<i8>
    return
  }
  func.func @casts(%arg0: memref<4x2xf32>, %arg1: memref<1xindex>, %arg2: memref<?xi32>) {
    %cast = memref.cast %arg0 : memref<4x2xf32> to memref<?x2xf32, strided<[?, 1], offset: ?>>
    %cast_0 = memref.cast %arg0 : memref<4x2xf32> to memref<4x2xf32, #map1>
    %cast_1 = memref.cast %arg0 : memref<4x2xf32> to memref<*xf32>
    %memspacecast = memref.memory_space_cast %arg0 : memref<4x2xf32> to memref<4x2xf32, 2>
    %reshape = memref.reshape %arg0(%arg1) : (memref<4x2xf32>, memref<1xindex>) -> memref<8xf32>
    %reshape_2 = memref.reshape %arg0(%arg2) : (memref<4x2xf32>, memref<?xi32>) -> memref<*xf32>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x2xf32> to memref<2x4xf32, strided<[1, 2]>>
    return
  }
  func.func @slices(%arg0: memref<8x8xf32>, %arg1: memref<64xi8>, %arg2: index) {
    %subview = memref.subview %arg0[1, 2] [2, 3] [1, 2] : memref<8x8xf32> to memref<2x3xf32, strided<[8, 2], offset: 10>>
    %subview_0 = memref.subview %arg0[%arg2, 0] [1, %arg2] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1], offset: ?>>
    %subview_1 = memref.subview %arg0[0, 0] [1, 1] [%arg2, 1] {note} : memref<8x8xf32> to memref<f32>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%arg2], sizes: [4, %arg2], strides: [%arg2, 1] : memref<8x8xf32> to memref<4x?xf32, strided<[?, 1], offset: ?>>
    %reinterpret_cast_2 = memref.reinterpret_cast %arg0 to offset: [0], sizes: [], strides: [] : memref<8x8xf32> to memref<f32>
    %view = memref.view %arg1[%arg2][%arg2] : memref<64xi8> to memref<?x2xf32>
    return
  }
  func.func @regrouping(%arg0: memref<2x?x4xf32>, %arg1: memref<2x1x4xf32, strided<[8, 3, 2], offset: 1>>, %arg2: index, %arg3: memref<f32>) {
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1], [2]] : memref<2x?x4xf32> into memref<?x4xf32>
    %collapse_shape_0 = memref.collapse_shape %arg1 [[0], [1, 2]] : memref<2x1x4xf32, strided<[8, 3, 2], offset: 1>> into memref<2x4xf32, strided<[8, 2], offset: 1>>
    %expand_shape = memref.expand_shape %collapse_shape [[0, 1], [2]] output_shape [2, %arg2, 4] : memref<?x4xf32> into memref<2x?x4xf32>
    %expand_shape_1 = memref.expand_shape %collapse_shape_0 [[0], [1, 2]] output_shape [2, 2, 2] : memref<2x4xf32, strided<[8, 2], offset: 1>> into memref<2x2x2xf32, strided<[8, 4, 2], offset: 1>>
    %expand_shape_2 = memref.expand_shape %arg3 [] output_shape [1] : memref<f32> into memref<1xf32>
    return
  }
  func.func @unit_stride(%arg0: memref<4xf32, strided<[1]>>) {
    %0 = memref.realloc %arg0 : memref<4xf32, strided<[1]>> to memref<8xf32>
    %expand_shape = memref.expand_shape %arg0 [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[1]>> into memref<2x2xf32>
    return
  }
  func.func @shape_is_read(%arg0: memref<4xf32>, %arg1: memref<1xindex>, %arg2: index) -> (memref<?xf32>, memref<?xf32>) {
    %reshape = memref.reshape %arg0(%arg1) : (memref<4xf32>, memref<1xindex>) -> memref<?xf32>
    memref.store %arg2, %arg1[%arg2] : memref<1xindex>
    %reshape_0 = memref.reshape %arg0(%arg1) : (memref<4xf32>, memref<1xindex>) -> memref<?xf32>
    return %reshape, %reshape_0 : memref<?xf32>, memref<?xf32>
  }
}
