// Something for each listed pass to do, in more than one function.
#identity = affine_map<(i) -> (i)>
#shifted = affine_map<(i) -> (i + 1)>
#even = affine_set<(i) : (i mod 2 == 0)>

memref.global "private" constant @table : memref<2xi32> = dense<[3, 4]>

func.func @folds(%a: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<2xi32>
  %four = memref.load %table[%one] : memref<2xi32>
  %sum = scf.for %i = %zero to %n step %one iter_args(%x = %four) -> i32 {
    %b = arith.muli %a, %a : i32
    %c = arith.muli %a, %a : i32
    %d = arith.ceildivsi %b, %c : i32
    %e = arith.addi %d, %x : i32
    scf.yield %e : i32
  }
  return %sum : i32
}

func.func @frees(%m: memref<4xf32>, %ok: i1) attributes {llvm.emit_c_interface} {
  cf.assert %ok, "first"
  memref.dealloc %m : memref<4xf32>
  return
}

func.func @loops(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.if #even(%i) {
      %j = affine.apply #shifted(%i)
      affine.store %x, %m[%j] : memref<8xf32>
    }
  }
  linalg.add ins(%m, %m : memref<8xf32>, memref<8xf32>) outs(%m : memref<8xf32>)
  return
}

func.func @allocates(%i: index, %ok: i1) -> f32 {
  cf.assert %ok, "second"
  %m = memref.alloc() : memref<4xf32>
  %view = memref.subview %m[%i] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: ?>>
  %x = memref.load %view[%i] : memref<2xf32, strided<[1], offset: ?>>
  %y = math.sin %x : f32
  call @frees(%m, %ok) : (memref<4xf32>, i1) -> ()
  return %y : f32
}

func.func @tensors(%t: tensor<4xf32>) -> tensor<4xf32> {
  %a = arith.addf %t, %t : tensor<4xf32>
  %b = linalg.generic {indexing_maps = [#identity, #identity], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = math.cos %x : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  %c = linalg.generic {indexing_maps = [#identity, #identity], iterator_types = ["parallel"]}
      ins(%b : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  return %c : tensor<4xf32>
}

func.func @vectors(%m: memref<?x?xf32>, %i: index, %x: f32) -> vector<2x2xf32> {
  %v = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<2x2xf32>
  vector.print %x : f32
  vector.print str "done"
  return %v : vector<2x2xf32>
}

func.func @others(%z: complex<f32>, %i: index, %k: i64) -> (f32, index, i32, i64, i64) {
  %re = complex.re %z : complex<f32>
  %j = index.add %i, %i
  %p = ub.poison : i32
  %there = builtin.unrealized_conversion_cast %k : i64 to index
  %back = builtin.unrealized_conversion_cast %there : index to i64
  %zero = arith.constant 0 : index
  %slot = memref.alloca() : memref<2xi64>
  memref.store %k, %slot[%zero] : memref<2xi64>
  %cell = memref.alloca() : memref<i64>
  memref.store %k, %cell[] : memref<i64>
  %kept = memref.load %cell[] : memref<i64>
  vector.print str "again"
  return %re, %j, %p, %back, %kept : f32, index, i32, i64, i64
}

func.func @devices(%n: index) {
  nvvm.wgmma.fence.aligned
  nvvm.cp.async.bulk.wait_group 1
  omp.parallel {
    omp.terminator
  }
  return
}
