#map = affine_map<(d0)[s0] -> (d0 + s0)>
#map1 = affine_map<(d0)[s0] -> (d0, s0, 4)>
#map2 = affine_map<()[s0] -> (s0, 0)>
#map3 = affine_map<() -> (3)>
#map4 = affine_map<(d0) -> (d0, 0)>
#map5 = affine_map<(d0)[s0] -> (d0 + 4, s0)>
#map6 = affine_map<(d0) -> (d0)>
#map7 = affine_map<()[s0] -> (s0 + 1)>
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>
#set1 = affine_set<()[s0] : (s0 >= 0)>
module {
  func.func @access(%arg0: memref<8x?xf32>, %arg1: index, %arg2: index, %arg3: f32, %arg4: memref<f32>, %arg5: memref<1xi32>, %arg6: memref<64xf32, 1>) -> (f32, f32, f32, vector<4xf32>) {
    %0 = affine.load %arg0[%arg1 + 1, -(%arg1 floordiv 3) + symbol(%arg2) * 2] {note} : memref<8x?xf32>
    %1 = affine.load %arg0[%arg1, %arg2] : memref<8x?xf32>
    %2 = affine.load %arg0[%arg1, %arg1] : memref<8x?xf32>
    affine.store %arg3, %arg4[] : memref<f32>
    affine.store %arg3, %arg0[0, (%arg2 + %arg1) mod 4] : memref<8x?xf32>
    %3 = affine.vector_load %arg0[%arg2, -%arg1] : memref<8x?xf32>, vector<4xf32>
    affine.vector_store %3, %arg0[%arg1 ceildiv 2, 0] {note} : memref<8x?xf32>, vector<4xf32>
    affine.prefetch %arg0[%arg1, %arg2 + 5], read, locality<3>, data : memref<8x?xf32>
    affine.prefetch %arg0[%arg1, %arg2], write, locality<0>, instr {note} : memref<8x?xf32>
    affine.dma_start %arg0[%arg1, %arg2 + 1], %arg6[%arg1], %arg5[0], %arg2 : memref<8x?xf32>, memref<64xf32, 1>, memref<1xi32>
    affine.dma_start %arg6[%arg1], %arg0[%arg1, symbol(%arg2)], %arg5[%arg1], %arg2, %arg1, %arg2 : memref<64xf32, 1>, memref<8x?xf32>, memref<1xi32>
    affine.dma_wait %arg5[%arg1], %arg2 : memref<1xi32>
    return %0, %1, %2, %3 : f32, f32, f32, vector<4xf32>
  }
  func.func @indices(%arg0: index, %arg1: index) -> (index, index, index, index, index, index) {
    %0 = affine.apply #map(%arg0)[%arg1] {note}
    %1 = affine.min #map1(%0)[%arg1]
    %2 = affine.max #map2()[%arg1]
    %3:2 = affine.delinearize_index %arg0 into (4, %arg1) : index, index
    %4:3 = affine.delinearize_index %arg0 into (4, 2) : index, index, index
    %5 = affine.linearize_index disjoint [%3#0, %4#1] by (%arg1, 4) : index
    %6 = affine.linearize_index [%3#0, %4#1] by (4) : index
    %7 = affine.apply #map3()
    return %1, %2, %5, %6, %7, %0 : index, index, index, index, index, index
  }
  func.func @loops(%arg0: memref<?xf32>, %arg1: index, %arg2: f32) -> (f32, f32, f32, f32) {
    affine.for %arg3 = -1 to %arg1 step 2 {
      affine.for %arg4 = max #map4(%arg3) to min #map5(%arg3)[%arg1] {
        affine.if #set(%arg4)[%arg1] {
          affine.store %arg2, %arg0[%arg4] : memref<?xf32>
        } {note}
      } {note}
      affine.for %arg4 = #map6(%arg3) to #map7()[%arg1] {
        affine.store %arg2, %arg0[%arg4] : memref<?xf32>
      }
    }
    %0:2 = affine.for %arg3 = 0 to 8 iter_args(%arg4 = %arg2, %arg5 = %arg2) -> (f32, f32) {
      affine.yield %arg5, %arg4 : f32, f32
    }
    %1 = affine.if #set1()[%arg1] -> f32 {
      affine.yield %arg2 : f32
    } else {
      affine.yield %0#1 : f32
    }
    %2:2 = affine.parallel (%arg3, %arg4) = (0, max(%arg1, 1)) to (min(symbol(%arg1), 8, symbol(%arg1) + 1), %arg1 * 3) step (2, 1) reduce ("addf", "maximumf") -> (f32, f32) {
      %3 = affine.load %arg0[%arg3 + %arg4] : memref<?xf32>
      affine.yield %3, %3 : f32, f32
    }
    affine.parallel (%arg3) = (0) to (symbol(%arg1)) {
      affine.parallel (%arg4, %arg5) = (%arg3, %arg3 + %arg1) to (%arg1, 4) {
        affine.store %arg2, %arg0[%arg4] : memref<?xf32>
      }
    } {note}
    return %0#0, %1, %2#0, %2#1 : f32, f32, f32, f32
  }
}
