// A dense layer with a ReLU, on tensors: max(x * w, 0) / 4, summed.
#each = affine_map<(i, j) -> (i, j)>

func.func @layer(%x: tensor<2x3xf32>, %w: tensor<3x2xf32>) -> tensor<2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %four = arith.constant 4.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %product = linalg.matmul ins(%x, %w : tensor<2x3xf32>, tensor<3x2xf32>)
                           outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %result = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]}
      outs(%product : tensor<2x2xf32>) {
  ^bb0(%value: f32):
    %positive = arith.maximumf %value, %zero : f32
    %scaled = arith.divf %positive, %four : f32
    linalg.yield %scaled : f32
  } -> tensor<2x2xf32>
  return %result : tensor<2x2xf32>
}

func.func @main() -> f32 {
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %w = arith.constant dense<[[1.0, -1.0], [2.0, -2.0], [3.0, 2.0]]> : tensor<3x2xf32>
  %y = call @layer(%x, %w) : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%y : tensor<2x2xf32>) outs(%zero : tensor<f32>)
      dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f32>
  return %total : f32
}
