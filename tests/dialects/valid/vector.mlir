#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0) -> (d0)>
#map4 = affine_map<(d0) -> ()>
#map5 = affine_map<(d0, d1) -> (d1, d0)>
#map6 = affine_map<(d0, d1) -> (0, d0)>
module {
  func.func @lanes(%arg0: vector<2x4xf32>, %arg1: f32, %arg2: index, %arg3: vector<[4]xf32>, %arg4: vector<f32>) {
    %0 = vector.extract %arg0[%arg2] : vector<4xf32> from vector<2x4xf32>
    %1 = vector.extract %arg4[] : f32 from vector<f32>
    %2 = vector.insert %1, %arg0 [1, %arg2] : f32 into vector<2x4xf32>
    %3 = vector.broadcast %arg1 : f32 to vector<2x4xf32>
    %4 = vector.fma %2, %3, %arg0 : vector<2x4xf32>
    %5 = vector.transpose %4, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %6 = vector.shape_cast %5 : vector<4x2xf32> to vector<8xf32>
    %7 = vector.shuffle %6, %0 [0, 11, -1, 3] : vector<8xf32>, vector<4xf32>
    %8 = vector.interleave %7, %0 : vector<4xf32> -> vector<8xf32>
    %res1, %res2 = vector.deinterleave %8 : vector<8xf32> -> vector<4xf32>
    %9 = vector.extract_strided_slice %res1 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
    %10:2 = vector.to_elements %9 : vector<2xf32>
    %11 = vector.from_elements %10#1, %arg1 : vector<2xf32>
    %12 = vector.insert_strided_slice %11, %arg0 {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
    %13 = vector.bitcast %12 : vector<2x4xf32> to vector<2x8xi16>
    %14 = vector.scalable.insert %res2, %arg3[0] : vector<4xf32> into vector<[4]xf32>
    %15 = vector.scalable.extract %14[0] : vector<4xf32> from vector<[4]xf32>
    %16 = vector.step : vector<4xindex>
    %vscale = vector.vscale
    vector.print %13 : vector<2x8xi16>
    vector.print %15 : vector<4xf32> punctuation <comma>
    vector.print %16 : vector<4xindex>
    %c4 = arith.constant 4 : index
    %c4_vscale = arith.muli %vscale, %c4 : index
    %c4_vscale_0 = arith.muli %c4, %vscale : index
    %17 = arith.muli %c4_vscale, %vscale : index
    %18 = arith.addi %c4_vscale_0, %17 : index
    vector.print %18 : index
    vector.print str "done\0A"
    vector.print punctuation <open>
    return
  }
  func.func @products(%arg0: vector<2x4xf32>, %arg1: vector<4xf32>, %arg2: vector<2xf32>, %arg3: f32, %arg4: vector<4xi1>, %arg5: vector<[2]xf32>) -> (f32, f32, vector<2x4xf32>, vector<2xf32>, vector<4xf32>, vector<4x[2]xf32>, f32) {
    %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 {note} : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
    %1 = vector.contract {indexing_maps = [#map3, #map3, #map4], iterator_types = ["reduction"], kind = #vector.kind<maxnumf>} %arg1, %arg1, %arg3 : vector<4xf32>, vector<4xf32> into f32
    %2 = vector.outerproduct %0, %arg1 : vector<2xf32>, vector<4xf32>
    %3 = vector.outerproduct %arg2, %arg1, %2 {kind = #vector.kind<add>} : vector<2xf32>, vector<4xf32>
    %4 = vector.outerproduct %arg1, %arg3, %arg1 {kind = #vector.kind<mul>} : vector<4xf32>, f32
    %5 = vector.mask %arg4 { vector.reduction <add>, %4, %1 fastmath<nnan> : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %6 = vector.multi_reduction <maximumf>, %3, %arg3 [0, 1] : vector<2x4xf32> to f32
    %dest, %accumulated_value = vector.scan <add>, %arg0, %arg2 {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>
    %7 = vector.outerproduct %arg1, %arg5 : vector<4xf32>, vector<[2]xf32>
    %8 = vector.mask %arg4 { vector.yield %arg3 : f32 } : vector<4xi1> -> f32
    return %5, %6, %dest, %accumulated_value, %4, %7, %8 : f32, f32, vector<2x4xf32>, vector<2xf32>, vector<4xf32>, vector<4x[2]xf32>, f32
  }
  func.func @memory(%arg0: memref<?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: index, %arg3: f32, %arg4: vector<4xi32>, %arg5: memref<f32>, %arg6: memref<2x4xf32>, %arg7: vector<4xf32>) -> (tensor<?x?xf32>, memref<vector<2x4xf32>>, vector<f32>, vector<4xf32>) {
    %0 = vector.create_mask %arg2 : vector<4xi1>
    %1 = vector.constant_mask [1, 2] : vector<4x2xi1>
    %2 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %1 {in_bounds = [true, false], permutation_map = #map5} : memref<?x?xf32>, vector<2x4xf32>
    %3 = vector.transfer_read %arg1[%arg2, %arg2], %arg3, %0 {in_bounds = [true, false], permutation_map = #map6} : tensor<?x?xf32>, vector<2x4xf32>
    %4 = vector.transfer_write %2, %arg1[%arg2, %arg2] : vector<2x4xf32>, tensor<?x?xf32>
    vector.transfer_write %3, %arg0[%arg2, %arg2] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x?xf32>
    %5 = vector.mask %0, %arg7 { vector.transfer_read %arg0[%arg2, %arg2], %arg3 : memref<?x?xf32>, vector<4xf32> } {note} : vector<4xi1> -> vector<4xf32>
    vector.mask %0 { vector.transfer_write %5, %arg0[%arg2, %arg2] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
    %6 = vector.load %arg0[%arg2, %arg2] {alignment = 16 : i64, nontemporal = true} : memref<?x?xf32>, vector<4xf32>
    %7 = vector.maskedload %arg0[%arg2, %arg2], %0, %6 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %8 = vector.expandload %arg0[%arg2, %arg2], %0, %7 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %9 = vector.gather %arg0[%arg2, %arg2] [%arg4], %0, %8 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.store %9, %arg0[%arg2, %arg2] : memref<?x?xf32>, vector<4xf32>
    vector.maskedstore %arg0[%arg2, %arg2], %0, %9 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    vector.compressstore %arg0[%arg2, %arg2], %0, %9 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    vector.scatter %arg0[%arg2, %arg2] [%arg4], %0, %9 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %10 = vector.type_cast %arg6 : memref<2x4xf32> to memref<vector<2x4xf32>>
    %11 = vector.transfer_read %arg5[], %arg3 : memref<f32>, vector<f32>
    %12 = vector.gather %arg1[%arg2, %arg2] [%arg4], %0, %8 : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    return %4, %10, %11, %12 : tensor<?x?xf32>, memref<vector<2x4xf32>>, vector<f32>, vector<4xf32>
  }
}
