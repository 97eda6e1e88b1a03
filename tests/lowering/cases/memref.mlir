// passes: finalize-memref-to-llvm
memref.global "private" constant @g : memref<2x3xf32> = dense<1.0> {alignment = 64}
memref.global @s : memref<i32> = dense<3>
memref.global @u : memref<2xindex> = uninitialized
memref.global @e : memref<2xi8>
func.func @alloc(%n: index) {
  %0 = memref.alloc(%n) : memref<4x?x3xf32>
  %1 = memref.alloc() {alignment = 64} : memref<2xf32>
  %2 = memref.alloca() {alignment = 16} : memref<f32>
  %3 = memref.alloc() : memref<2xvector<4xf32>, 1>
  %g = memref.get_global @g : memref<2x3xf32>
  return
}
func.func @access(%m: memref<4x?x3xf32>, %z: memref<i32>, %o: memref<4xi32, strided<[2], offset: ?>>, %i: index, %x: i32, %u: memref<*xf32>) {
  %0 = memref.load %m[%i, %i, %i] {nontemporal = true, alignment = 8} : memref<4x?x3xf32>
  memref.store %x, %z[] : memref<i32>
  memref.store %x, %o[%i] : memref<4xi32, strided<[2], offset: ?>>
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %1 = memref.dim %m, %c1 : memref<4x?x3xf32>
  %2 = memref.dim %m, %c0 : memref<4x?x3xf32>
  %3 = memref.dim %m, %i : memref<4x?x3xf32>
  %4 = memref.dim %u, %i : memref<*xf32>
  %5 = memref.rank %u : memref<*xf32>
  %6 = memref.rank %z : memref<i32>
  %7 = memref.atomic_rmw addi %x, %z[] : (i32, memref<i32>) -> i32
  %8 = memref.extract_aligned_pointer_as_index %z : memref<i32> -> index
  %9 = memref.assume_alignment %z, 16 : memref<i32>
  memref.prefetch %z[], write, locality<2>, data : memref<i32>
  memref.dealloc %u : memref<*xf32>
  return
}
func.func @casts(%m: memref<4xf32>, %d: memref<?xf32>, %u: memref<*xf32>, %i: index, %s: memref<?xf32, strided<[2]>>, %b: memref<64xi8>) {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %m : memref<4xf32> to memref<*xf32>
  %2 = memref.cast %u : memref<*xf32> to memref<?xf32>
  %3 = memref.reinterpret_cast %d to offset: [%i], sizes: [2, %i], strides: [%i, 1] : memref<?xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %4:4 = memref.extract_strided_metadata %d : memref<?xf32> -> memref<f32>, index, index, index
  memref.copy %d, %m : memref<?xf32> to memref<4xf32>
  memref.copy %d, %s : memref<?xf32> to memref<?xf32, strided<[2]>>
  %5 = memref.view %b[%i][%i] : memref<64xi8> to memref<?x2xf32>
  %6 = memref.transpose %5 (i, j) -> (j, i) : memref<?x2xf32> to memref<2x?xf32, strided<[1, 2]>>
  %7 = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %8 = memref.subview %m[1][2][1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  return
}
