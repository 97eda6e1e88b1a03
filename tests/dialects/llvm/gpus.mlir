llvm.func @f(%a: vector<2xf16>, %c: f32, %i: i32, %r: vector<4xi32>, %d: f64, %v: vector<2xf32>) {
  %0 = nvvm.mma.sync A[%a, %a] B[%a, %a] C[%c, %c, %c, %c, %c, %c, %c, %c] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (vector<2xf16>, vector<2xf16>, f32) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
  %1 = nvvm.mma.sync A[%i, %i] B[%i] C[%i, %i, %i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, shape = #nvvm.shape<m = 16, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
  %2 = nvvm.mma.sync A[%d] B[%d] C[%d, %d] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<f64>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
  %21 = nvvm.mma.sync A[%i, %i] B[%i] C[%c, %c, %c, %c] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<tf32>, multiplicandBPtxType = #nvvm.mma_type<tf32>, shape = #nvvm.shape<m = 16, n = 8, k = 4>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  %3 = rocdl.raw.buffer.load %r, %i, %i, %i : vector<2xf32>
  rocdl.raw.buffer.store %v, %r, %i, %i, %i : vector<2xf32>
  rocdl.raw.buffer.atomic.fadd %c, %r, %i, %i, %i : f32
  rocdl.raw.buffer.atomic.fmax %c, %r, %i, %i, %i : f32
  rocdl.raw.buffer.atomic.smax %i, %r, %i, %i, %i : i32
  rocdl.raw.buffer.atomic.umin %i, %r, %i, %i, %i : i32
  %4 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 64> : i32
  %5 = nvvm.read.ptx.sreg.ctaid.y : i32
  %6 = rocdl.workitem.id.x range <i32, 0, 64> : i32
  nvvm.barrier0
  rocdl.barrier
  %7 = nvvm.shfl.sync bfly %i, %c, %i, %i : f32 -> f32
  llvm.return
}
module attributes {a.a = [#nvvm.target<chip = "sm_80", O = 3, flags = {fast}>, #nvvm.target, #rocdl.target<chip = "gfx90a", link = ["a.bc"]>]} {}
