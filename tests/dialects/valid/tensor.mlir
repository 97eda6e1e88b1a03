module {
  func.func @elements(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: f32, %arg3: tensor<*xf32>, %arg4: tensor<2x1xindex>) -> (index, tensor<?x4xf32>, tensor<2xf32>, tensor<?xf32>, tensor<?x4xf32>) {
    %0 = tensor.empty(%arg1) : tensor<?x4xf32>
    %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<?x4xf32>
    %inserted = tensor.insert %extracted into %0[%arg1, %arg1] : tensor<?x4xf32>
    %rank = tensor.rank %arg3 : tensor<*xf32>
    %dim = tensor.dim {note} %arg0, %rank : tensor<?x4xf32>
    %from_elements = tensor.from_elements %arg2, %extracted : tensor<2xf32>
    %splat = tensor.splat %arg2[%arg1] : tensor<?xf32>
    %generated = tensor.generate %arg1 {
    ^bb0(%arg5: index, %arg6: index):
      tensor.yield %arg2 : f32
    } : tensor<?x4xf32>
    %gather = tensor.gather %generated[%arg4] gather_dims([0]) unique : (tensor<?x4xf32>, tensor<2x1xindex>) -> tensor<2x1x4xf32>
    %scatter = tensor.scatter %gather into %arg0[%arg4] scatter_dims([0]) unique : (tensor<2x1x4xf32>, tensor<?x4xf32>, tensor<2x1xindex>) -> tensor<?x4xf32>
    return %dim, %inserted, %from_elements, %splat, %scatter : index, tensor<?x4xf32>, tensor<2xf32>, tensor<?xf32>, tensor<?x4xf32>
  }
  func.func @reshapes(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: tensor<1xindex>, %arg3: tensor<1x1xf32>) -> (tensor<*xi32>, tensor<?xf32>, tensor<f32>) {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
    %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 4] : tensor<?xf32> into tensor<?x4xf32>
    %concat = tensor.concat dim(1) %expanded, %arg0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x8xf32>
    %cast = tensor.cast %concat : tensor<?x8xf32> to tensor<*xf32>
    %0 = tensor.bitcast %cast : tensor<*xf32> to tensor<*xi32>
    %reshape = tensor.reshape %arg0(%arg2) : (tensor<?x4xf32>, tensor<1xindex>) -> tensor<?xf32>
    %collapsed_0 = tensor.collapse_shape %arg3 [] : tensor<1x1xf32> into tensor<f32>
    return %0, %reshape, %collapsed_0 : tensor<*xi32>, tensor<?xf32>, tensor<f32>
  }
  func.func @slices(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: f32) -> (tensor<?x7xf32>, tensor<?x4xf32>) {
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, 2] [1, %arg1] : tensor<?x4xf32> to tensor<2xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 1] [1, 2] [1, 2] : tensor<2xf32> into tensor<?x4xf32>
    %padded = tensor.pad %inserted_slice nofold low[%arg1, 1] high[0, 2] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %arg2 : f32
    } {note} : tensor<?x4xf32> to tensor<?x7xf32>
    %0 = scf.forall (%arg3) in (4) shared_outs(%arg4 = %arg0) -> (tensor<?x4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %extracted_slice into %arg4[%arg3, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<?x4xf32>
      }
    }
    return %padded, %0 : tensor<?x7xf32>, tensor<?x4xf32>
  }
}
