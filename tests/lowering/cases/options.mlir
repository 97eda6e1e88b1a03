// passes: convert-arith-to-llvm{index-bitwidth=32},finalize-memref-to-llvm{index-bitwidth=32 use-generic-functions},convert-func-to-llvm{index-bitwidth=32 use-bare-ptr-memref-call-conv},convert-cf-to-llvm{index-bitwidth=32},reconcile-unrealized-casts
func.func private @other(memref<2x3xf32>, i64) -> memref<2x3xf32>
func.func @options(%m: memref<2x3xf32>, %wide: i64) -> f32 {
  %i = arith.index_cast %wide : i64 to index
  %x = memref.load %m[%i, %i] : memref<2x3xf32>
  %n = memref.alloc() : memref<2x3xf32>
  memref.store %x, %n[%i, %i] : memref<2x3xf32>
  %r = call @other(%n, %wide) : (memref<2x3xf32>, i64) -> memref<2x3xf32>
  memref.dealloc %r : memref<2x3xf32>
  return %x : f32
}
