#rows = #sparse_tensor.encoding<{
  map = (i, j) -> (i : dense, j : compressed),
  crdWidth = 32, posWidth = 0
}>
#pairs = #sparse_tensor.encoding<{ map = (i, j) -> (j : compressed(nonordered, nonunique), i : singleton(soa)), explicitVal = 1.0 : f32, implicitVal = 0.0 : f32 }>
#blocks = #sparse_tensor.encoding<{ map = {a, b, c, d} (i = a * 2 + c, j = b * 3 + d) -> (a = i floordiv 2 : dense, b = j floordiv 3 : loose_compressed, c = i mod 2 : dense, d = j mod 3 : dense) }>
#some = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]) }>
#part = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(1, 4, 1)>, j : #sparse_tensor<slice(?, ?, 2)>) -> (i : dense, j : compressed) }>
#scaled = #sparse_tensor.encoding<{ map = [s](i, j) -> (i * s : batch, i : dense, j : compressed) }>
func.func private @kinds(tensor<?x?xf32, #pairs>, tensor<?x?xf32, #blocks>, tensor<?x?xf32, #some>, tensor<?x?xf32, #scaled>)
func.func @uses(%t: tensor<4x4xf32, #rows>, %p: tensor<4x?xf32, #part>, %i: !sparse_tensor.iterator<#rows, lvls = 0>) {
  %0 = sparse_tensor.convert %t : tensor<4x4xf32, #rows> to tensor<4x4xf32>
  %1 = sparse_tensor.positions %t {level = 1 : index} : tensor<4x4xf32, #rows> to memref<?xindex>
  %2 = sparse_tensor.slice.offset %p at 1 : tensor<4x?xf32, #part>
  %3 = sparse_tensor.extract_iteration_space %t lvls = 0 to 2 : tensor<4x4xf32, #rows> -> !sparse_tensor.iter_space<#rows, lvls = 0 to 2>
  %4 = sparse_tensor.extract_iteration_space %t at %i lvls = 1 : tensor<4x4xf32, #rows>, !sparse_tensor.iterator<#rows, lvls = 0> -> !sparse_tensor.iter_space<#rows, lvls = 1>
  %5 = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#rows>
  return
}
