// passes: lower-affine
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) -> f32 {
  %r = affine.for %i = max affine_map<()[s] -> (0, s - 5)>()[%n] to min affine_map<()[s] -> (s, 10, s * 2)>()[%n] step 2 iter_args(%a = %x) -> f32 {
    %0 = affine.load %m[%i floordiv 3, %i mod 4 + symbol(%n)] : memref<?x?xf32>
    %1 = affine.apply affine_map<(d) -> (d * 5)>(%i)
    %2 = affine.if affine_set<(d)[s] : (d - s >= 0, d - 2 == 0)>(%i)[%n] -> f32 { affine.yield %0 : f32 } else { affine.yield %a : f32 }
    affine.store %2, %m[%1, 0] : memref<?x?xf32>
    %3 = affine.min affine_map<(d) -> (d, 4)>(%i)
    affine.yield %2 : f32
  }
  %p = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (symbol(%n), 8) step (1, 2) reduce ("addf") -> f32 {
    %0 = affine.load %m[%i, %j] : memref<?x?xf32>
    affine.yield %0 : f32
  }
  affine.parallel (%i) = (0) to (4) {
    affine.if affine_set<(d) : (d - 2 >= 0)>(%i) { affine.prefetch %m[%i, %i], read, locality<1>, data : memref<?x?xf32> }
    %v = affine.vector_load %m[%i, 1] : memref<?x?xf32>, vector<2xf32>
    affine.vector_store %v, %m[%i, 1] : memref<?x?xf32>, vector<2xf32>
  }
  return %r : f32
}
