// Operations that `lone_operations.py` seldom or never draws in a form that their syntax can hold.
func.func @atomics(%p: !spirv.ptr<i32, StorageBuffer>, %q: !spirv.ptr<f32, StorageBuffer>, %i: i32, %f: f32) {
  %0 = spirv.AtomicAnd <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %1 = spirv.AtomicExchange <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %2 = spirv.AtomicIAdd <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %3 = spirv.AtomicISub <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %4 = spirv.AtomicOr <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %5 = spirv.AtomicSMax <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %6 = spirv.AtomicSMin <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %7 = spirv.AtomicUMax <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %8 = spirv.AtomicUMin <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %9 = spirv.AtomicXor <Device> <None> %p, %i : !spirv.ptr<i32, StorageBuffer>
  %10 = spirv.AtomicCompareExchange <Device> <None> <None> %p, %i, %0 : !spirv.ptr<i32, StorageBuffer>
  %11 = spirv.AtomicCompareExchangeWeak <Device> <None> <None> %p, %i, %0 : !spirv.ptr<i32, StorageBuffer>
  %12 = spirv.AtomicIIncrement <Device> <None> %p : !spirv.ptr<i32, StorageBuffer>
  %13 = spirv.AtomicIDecrement <Device> <None> %p : !spirv.ptr<i32, StorageBuffer>
  %14 = spirv.EXT.AtomicFAdd <Device> <None> %q, %f : !spirv.ptr<f32, StorageBuffer>
  return
}

func.func @arrays(%f: !smt.func<(!smt.int) !smt.bool>, %i: !smt.int) {
  %0 = smt.apply_func %f(%i) : !smt.func<(!smt.int) !smt.bool>
  %1 = smt.array.broadcast %0 : !smt.array<[!smt.int -> !smt.bool]>
  %2 = smt.array.select %1[%i] : !smt.array<[!smt.int -> !smt.bool]>
  %3 = smt.array.store %1[%i], %2 : !smt.array<[!smt.int -> !smt.bool]>
  return
}

func.func @variable() {
  %0 = "emitc.variable"() <{value = 1 : i32}> : () -> !emitc.lvalue<i32>
  %1 = emitc.load %0 : <i32>
  return
}

func.func @constructs() {
  omp.teams {
    omp.terminator
  }
  omp.sections nowait {
    omp.section {
      omp.terminator
    }
    omp.terminator
  }
  return
}

#sparse = #sparse_tensor.encoding<{map = (d) -> (d : compressed)}>
func.func @element(%t: tensor<4xf32, #sparse>, %at: !sparse_tensor.iterator<#sparse, lvls = 0>) {
  %0 = sparse_tensor.extract_value %t at %at : tensor<4xf32, #sparse>, !sparse_tensor.iterator<#sparse, lvls = 0>
  return
}

func.func @special(%x: tensor<2xf32>) {
  %0 = chlo.is_neg_inf %x : tensor<2xf32> -> tensor<2xi1>
  %1 = chlo.is_pos_inf %x : tensor<2xf32> -> tensor<2xi1>
  %2 = chlo.broadcast_complex %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xcomplex<f32>>
  return
}

func.func @convolutions(%x: tensor<1x1x1x1xf32>, %y: tensor<1x1x1x1x1xf32>, %z: tensor<1xf32>) {
  %0 = tosa.depthwise_conv2d %x, %x, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
    : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %1 = tosa.conv3d %y, %y, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>}
    : (tensor<1x1x1x1x1xf32>, tensor<1x1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x1xf32>
  return
}
