#map = affine_map<(d0, d1, d2) -> (d2, d0)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1) -> ()>
#map5 = affine_map<(d0, d1) -> (d1)>
#map6 = affine_map<(d0) -> (d0)>
module {
  func.func @named(%arg0: memref<?xf32>, %arg1: memref<?xi32>, %arg2: memref<?xi1>, %arg3: memref<?xcomplex<f32>>, %arg4: memref<?xi8>, %arg5: memref<?xf16>, %arg6: i32, %arg7: memref<f32>, %arg8: memref<?x?xf16>, %arg9: memref<?x?x?xf16>, %arg10: memref<?x?xf32>, %arg11: memref<?x?x?x?xf16>, %arg12: memref<?x?x?x?xf32>, %arg13: memref<?x?x?x?x?xf16>, %arg14: memref<?x?x?x?x?xf32>, %arg15: memref<?x?xi8>, %arg16: memref<?x?xi32>, %arg17: memref<?x?x?xi8>, %arg18: memref<?x?x?xi32>, %arg19: memref<?x?x?xf32>, %arg20: memref<?x?x?x?xi8>, %arg21: memref<?x?x?x?xi32>, %arg22: memref<?x?x?x?x?xi8>, %arg23: memref<?x?x?x?x?xi32>, %arg24: memref<?x?x?x?x?x?xf32>) {
    linalg.abs ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.negf ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.exp ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.log ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.ceil ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.floor ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.round ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.sqrt ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.rsqrt ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.tanh ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.erf ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.reciprocal ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.square ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.add ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.sub ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.mul ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.div ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.max ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.min ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.powf ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.add ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.sub ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.mul ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.div ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.max ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.min ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.div_unsigned ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.add ins(%arg2, %arg2 : memref<?xi1>, memref<?xi1>) outs(%arg2 : memref<?xi1>)
    linalg.mul ins(%arg3, %arg3 : memref<?xcomplex<f32>>, memref<?xcomplex<f32>>) outs(%arg3 : memref<?xcomplex<f32>>)
    linalg.select ins(%arg2, %arg2, %arg2 : memref<?xi1>, memref<?xi1>, memref<?xi1>) outs(%arg2 : memref<?xi1>)
    linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg4 : memref<?xi8>) outs(%arg0 : memref<?xf32>)
    linalg.copy ins(%arg0 : memref<?xf32>) outs(%arg4 : memref<?xi8>)
    linalg.copy ins(%arg0 : memref<?xf32>) outs(%arg5 : memref<?xf16>)
    linalg.fill ins(%arg6 : i32) outs(%arg1 : memref<?xi32>)
    linalg.dot ins(%arg5, %arg5 : memref<?xf16>, memref<?xf16>) outs(%arg7 : memref<f32>)
    linalg.matvec ins(%arg8, %arg5 : memref<?x?xf16>, memref<?xf16>) outs(%arg0 : memref<?xf32>)
    linalg.vecmat ins(%arg5, %arg8 : memref<?xf16>, memref<?x?xf16>) outs(%arg0 : memref<?xf32>)
    linalg.batch_matvec ins(%arg9, %arg8 : memref<?x?x?xf16>, memref<?x?xf16>) outs(%arg10 : memref<?x?xf32>)
    linalg.batch_vecmat ins(%arg8, %arg9 : memref<?x?xf16>, memref<?x?x?xf16>) outs(%arg10 : memref<?x?xf32>)
    linalg.mmt4d ins(%arg11, %arg11 : memref<?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.batch_mmt4d ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.quantized_matmul ins(%arg15, %arg15, %arg6, %arg6 : memref<?x?xi8>, memref<?x?xi8>, i32, i32) outs(%arg16 : memref<?x?xi32>)
    linalg.quantized_batch_matmul ins(%arg17, %arg17, %arg6, %arg6 : memref<?x?x?xi8>, memref<?x?x?xi8>, i32, i32) outs(%arg18 : memref<?x?x?xi32>)
    linalg.conv_1d ins(%arg5, %arg5 : memref<?xf16>, memref<?xf16>) outs(%arg0 : memref<?xf32>)
    linalg.conv_2d ins(%arg8, %arg8 : memref<?x?xf16>, memref<?x?xf16>) outs(%arg10 : memref<?x?xf32>)
    linalg.conv_3d ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.conv_1d_ncw_fcw ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.conv_1d_nwc_wcf ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.conv_2d_nchw_fchw ins(%arg11, %arg11 : memref<?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.conv_2d_nchw_fchw_q ins(%arg20, %arg20, %arg6, %arg6 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.conv_2d_ngchw_fgchw ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.conv_2d_ngchw_gfchw ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.conv_2d_ngchw_gfchw_q ins(%arg22, %arg22, %arg6, %arg6 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg23 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc ins(%arg11, %arg11 : memref<?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.conv_2d_nhwc_fhwc_q ins(%arg20, %arg20, %arg6, %arg6 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%arg11, %arg11 : memref<?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.conv_2d_nhwc_hwcf_q ins(%arg20, %arg20, %arg6, %arg6 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwgc_gfhwc ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.conv_2d_nhwgc_gfhwc_q ins(%arg22, %arg22, %arg6, %arg6 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg23 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ncdhw_fcdhw ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.conv_3d_ndhwc_dhwcf ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.conv_3d_ndhwc_dhwcf_q ins(%arg22, %arg22, %arg6, %arg6 : memref<?x?x?x?x?xi8>, memref<?x?x?x?x?xi8>, i32, i32) outs(%arg23 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_1d_ncw_cw ins(%arg9, %arg8 : memref<?x?x?xf16>, memref<?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.depthwise_conv_1d_nwc_wc ins(%arg9, %arg8 : memref<?x?x?xf16>, memref<?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.depthwise_conv_1d_nwc_wcm ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.depthwise_conv_2d_nchw_chw ins(%arg11, %arg9 : memref<?x?x?x?xf16>, memref<?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.depthwise_conv_2d_nhwc_hwc ins(%arg11, %arg9 : memref<?x?x?x?xf16>, memref<?x?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.depthwise_conv_2d_nhwc_hwc_q ins(%arg20, %arg17, %arg6, %arg6 : memref<?x?x?x?xi8>, memref<?x?x?xi8>, i32, i32) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwcm ins(%arg11, %arg11 : memref<?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.depthwise_conv_2d_nhwc_hwcm_q ins(%arg20, %arg20, %arg6, %arg6 : memref<?x?x?x?xi8>, memref<?x?x?x?xi8>, i32, i32) outs(%arg23 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_3d_ncdhw_cdhw ins(%arg13, %arg11 : memref<?x?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.depthwise_conv_3d_ndhwc_dhwc ins(%arg13, %arg11 : memref<?x?x?x?x?xf16>, memref<?x?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.depthwise_conv_3d_ndhwc_dhwcm ins(%arg13, %arg13 : memref<?x?x?x?x?xf16>, memref<?x?x?x?x?xf16>) outs(%arg24 : memref<?x?x?x?x?x?xf32>)
    linalg.matmul ins(%arg8, %arg8 : memref<?x?xf16>, memref<?x?xf16>) outs(%arg10 : memref<?x?xf32>)
    linalg.batch_matmul ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.batch_reduce_matmul ins(%arg9, %arg9 : memref<?x?x?xf16>, memref<?x?x?xf16>) outs(%arg10 : memref<?x?xf32>)
    linalg.pooling_ncw_max ins(%arg9, %arg5 : memref<?x?x?xf16>, memref<?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.pooling_ncw_sum ins(%arg9, %arg5 : memref<?x?x?xf16>, memref<?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.pooling_nchw_max ins(%arg11, %arg8 : memref<?x?x?x?xf16>, memref<?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.pooling_nchw_sum ins(%arg11, %arg8 : memref<?x?x?x?xf16>, memref<?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.pooling_nwc_max ins(%arg9, %arg5 : memref<?x?x?xf16>, memref<?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.pooling_nwc_max_unsigned ins(%arg17, %arg4 : memref<?x?x?xi8>, memref<?xi8>) outs(%arg18 : memref<?x?x?xi32>)
    linalg.pooling_nwc_min ins(%arg9, %arg5 : memref<?x?x?xf16>, memref<?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.pooling_nwc_min_unsigned ins(%arg17, %arg4 : memref<?x?x?xi8>, memref<?xi8>) outs(%arg18 : memref<?x?x?xi32>)
    linalg.pooling_nwc_sum ins(%arg9, %arg5 : memref<?x?x?xf16>, memref<?xf16>) outs(%arg19 : memref<?x?x?xf32>)
    linalg.pooling_nhwc_max ins(%arg11, %arg8 : memref<?x?x?x?xf16>, memref<?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.pooling_nhwc_max_unsigned ins(%arg20, %arg15 : memref<?x?x?x?xi8>, memref<?x?xi8>) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min ins(%arg11, %arg8 : memref<?x?x?x?xf16>, memref<?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.pooling_nhwc_min_unsigned ins(%arg20, %arg15 : memref<?x?x?x?xi8>, memref<?x?xi8>) outs(%arg21 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_sum ins(%arg11, %arg8 : memref<?x?x?x?xf16>, memref<?x?xf16>) outs(%arg12 : memref<?x?x?x?xf32>)
    linalg.pooling_ndhwc_max ins(%arg13, %arg9 : memref<?x?x?x?x?xf16>, memref<?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.pooling_ndhwc_min ins(%arg13, %arg9 : memref<?x?x?x?x?xf16>, memref<?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.pooling_ndhwc_sum ins(%arg13, %arg9 : memref<?x?x?x?x?xf16>, memref<?x?x?xf16>) outs(%arg14 : memref<?x?x?x?x?xf32>)
    linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.elementwise kind=#linalg.elementwise_kind<square> ins(%arg0 : memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%arg0, %arg0 : memref<?xf32>, memref<?xf32>) outs(%arg0 : memref<?xf32>)
    linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    return
  }
  func.func @f(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>, %arg2: memref<4x4xf32>, %arg3: tensor<4x4xi8>, %arg4: tensor<4x4xi32>, %arg5: f64, %arg6: i32, %arg7: tensor<4x4xi1>, %arg8: tensor<4x4xcomplex<f32>>, %arg9: tensor<4x4xindex>) {
    %mapped = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) {foo}
    %mapped_0 = linalg.map ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) {foo}
      (%in: f32, %in_4: f32, %init: f32) {
        %5 = arith.subf %in_4, %in : f32
        linalg.yield %5 : f32
      }
    %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<4x4xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1]  {foo}
    %reduced_1:2 = linalg.reduce ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg1, %arg1 : tensor<4xf32>, tensor<4xf32>) dimensions = [1] 
      (%in: f32, %in_4: f32, %init: f32, %init_5: f32) {
        linalg.yield %in, %init_5 : f32, f32
      }
    %transposed = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0]  {foo}
    %broadcasted = linalg.broadcast ins(%arg1 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [1] 
    %0 = linalg.fill_rng_2d ins(%arg5, %arg5, %arg6 : f64, f64, i32) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %1 = linalg.quantized_matmul ins(%arg3, %arg3, %arg6, %arg6 : tensor<4x4xi8>, tensor<4x4xi8>, i32, i32) outs(%arg4 : tensor<4x4xi32>) -> tensor<4x4xi32>
    %2 = linalg.matmul indexing_maps = [#map, #map1, #map2] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg3, %arg9 : tensor<4x4xi8>, tensor<4x4xindex>) outs(%arg4 : tensor<4x4xi32>) -> tensor<4x4xi32>
    %3 = linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %4 = linalg.contract indexing_maps = [#map, #map1, #map2] ins(%arg7, %arg7 : tensor<4x4xi1>, tensor<4x4xi1>) outs(%arg7 : tensor<4x4xi1>) -> tensor<4x4xi1>
    %mapped_2 = linalg.map outs(%arg0 : tensor<4x4xf32>)
      (%init: f32) {
        linalg.yield %init : f32
      }
    %mapped_3 = linalg.map { math.exp } ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>)
    linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(%arg2, %arg2 : memref<4x4xf32>, memref<4x4xf32>) outs(%arg2 : memref<4x4xf32>)
    return
  }
  func.func @others(%arg0: tensor<8x4xf32>, %arg1: f32, %arg2: tensor<2x2x4x2xf32>, %arg3: tensor<3x4x3xf32>, %arg4: memref<8xf32>, %arg5: tensor<4xf32>, %arg6: tensor<2x3x3x5xf32>, %arg7: tensor<6x6x5x2xf32>, %arg8: tensor<2x6x6x5xf32>, %arg9: tensor<6x6x1x1x2x5xf32>, %arg10: tensor<6x6x1x1x2x2xf32>, %arg11: tensor<2x4x4x2xf32>) {
    %0:2 = linalg.generic {doc = "both", indexing_maps = [#map3, #map4, #map5, #map5], iterator_types = ["reduction", "parallel"], library_call = "f"} ins(%arg0, %arg1 : tensor<8x4xf32>, f32) outs(%arg5, %arg5 : tensor<4xf32>, tensor<4xf32>) attrs =  {note} {
    ^bb0(%in: f32, %in_1: f32, %out: f32, %out_2: f32):
      %6 = linalg.index 1 : index
      linalg.yield %in, %in_1 : f32, f32
    } -> (tensor<4xf32>, tensor<4xf32>)
    linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel"]} outs(%arg4 : memref<8xf32>) {
    ^bb0(%out: f32):
      linalg.yield %arg1 : f32
    }
    %pack = linalg.pack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %arg2 : tensor<8x4xf32> -> tensor<2x2x4x2xf32>
    %pack_0 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [3] into %arg3 : tensor<8x4xf32> -> tensor<3x4x3xf32>
    %unpack = linalg.unpack %pack_0 inner_dims_pos = [0] inner_tiles = [3] into %arg0 : tensor<3x4x3xf32> -> tensor<8x4xf32>
    %1 = linalg.softmax dimension(1) ins(%arg0 : tensor<8x4xf32>) outs(%arg0 : tensor<8x4xf32>) -> tensor<8x4xf32>
    %2 = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#map3, #map5, #map3] ins(%arg0, %arg5 : tensor<8x4xf32>, tensor<4xf32>) outs(%arg0 : tensor<8x4xf32>) -> tensor<8x4xf32>
    %3 = linalg.winograd_filter_transform fmr(F_4_3) ins(%arg6 : tensor<2x3x3x5xf32>) outs(%arg7 : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
    %4 = linalg.winograd_input_transform fmr(F_4_3) ins(%arg8 : tensor<2x6x6x5xf32>) outs(%arg9 : tensor<6x6x1x1x2x5xf32>) -> tensor<6x6x1x1x2x5xf32>
    %5 = linalg.winograd_output_transform fmr(F_4_3) ins(%arg10 : tensor<6x6x1x1x2x2xf32>) outs(%arg11 : tensor<2x4x4x2xf32>) -> tensor<2x4x4x2xf32>
    return
  }
}
