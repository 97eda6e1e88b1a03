module attributes {gpu.container_module} {
gpu.module @plain {
  gpu.func @helper(%a: f32 {llvm.noundef}) -> (f32 {llvm.noundef}) { gpu.return %a : f32 }
  gpu.func @scale(%a: f32, %m: memref<?xf32>) workgroup(%w : memref<8xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64}, %v: memref<2xf32, 3>) private(%p : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 8, 1, 1>, note} {
    %0 = gpu.thread_id x
    %1 = gpu.thread_id x upper_bound 8
    %2 = gpu.block_id y
    %3 = gpu.block_dim z
    %4 = gpu.grid_dim x
    %5 = gpu.global_id y
    %6 = gpu.cluster_id x
    %7 = gpu.cluster_dim y
    %8 = gpu.cluster_block_id z
    %9 = gpu.cluster_dim_blocks x
    %10 = gpu.lane_id
    %11 = gpu.subgroup_id upper_bound 4 : index
    %s = gpu.all_reduce add %a uniform {} : (f32) -> f32
    %t = gpu.all_reduce %a { ^bb0(%x: f32, %y: f32): %z = arith.addf %x, %y : f32  gpu.yield %z : f32 } : (f32) -> f32
    %u = gpu.subgroup_reduce maxnumf %a cluster(size = 4, stride = 2) : (f32) -> f32
    %u2 = gpu.subgroup_reduce mul %a uniform : (f32) -> f32
    %c = arith.constant 4 : i32
    %sh, %ok = gpu.shuffle xor %a, %c, %c : f32
    %r, %ok2 = gpu.rotate %a, 1, 4 : f32
    %b = gpu.subgroup_broadcast %a, specific_lane %c : f32
    %b2 = gpu.subgroup_broadcast %a, first_active_lane : f32
    %d = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.printf "%f\n", %a : f32
    gpu.printf "done"
    gpu.barrier
    gpu.return
  }
  gpu.func @nothing() private(%p : memref<f32> {llvm.align = 4}) kernel { gpu.return }
}
gpu.module @targeted <#gpu.select_object<0>> [#nvvm.target<chip = "sm_80">, #rocdl.target] attributes {note} {}
gpu.binary @built [#gpu.object<#nvvm.target, "a">, #gpu.object<#nvvm.target, properties = {O = 2 : i32}, assembly = "b\00">, #gpu.object<#rocdl.target, kernels = <[#gpu.kernel_metadata<"k", (i32) -> (), metadata = {sgpr = 2}>]>, bin = "c">]
gpu.binary @chosen <#gpu.select_object<1>> {note} [#gpu.object<#nvvm.target, offload = "">, #gpu.object<#nvvm.target, fatbin = "">]
func.func @launches(%n: index, %w: i64, %bytes: i32, %a: f32, %m: memref<?xf32>, %stream: !llvm.ptr) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %i = arith.addi %tx, %gz : index
    gpu.terminator }
  %t = gpu.wait async
  %u = gpu.launch async [%t] clusters(%cx, %cy, %cz) in (%kx = %n, %ky = %n, %kz = %n) blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) dynamic_shared_memory_size %bytes module(@m) function(@f) workgroup(%g : memref<4xf32, 3>) private(%p : memref<f32, 5>, %q : memref<f32, 5>) {
    %i = arith.addi %cx, %ky : index
    cf.br ^end
  ^end:
    gpu.terminator
  } {note}
  gpu.launch_func @plain::@scale blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : f32, %m : memref<?xf32>)
  %v = gpu.launch_func async [%t, %u] @plain::@nothing clusters in (%w, %w, %w) blocks in (%w, %w, %w) threads in (%w, %w, %w) : i64 dynamic_shared_memory_size %bytes {note}
  gpu.launch_func <%stream : !llvm.ptr> @built::@any blocks in (%n, %n, %n) threads in (%n, %n, %n) args()
  gpu.wait [%v]
  gpu.wait
  scf.parallel (%i) = (%n) to (%n) step (%n) {} {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  scf.forall (%i, %j) in (2, 2) {} {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}
func.func @memory(%n: index, %a: f32, %host: memref<?xf32>, %any: memref<*xf32>) {
  %m, %t = gpu.alloc async (%n) : memref<?xf32>
  %s = gpu.alloc host_shared ()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %u = gpu.memcpy async [%t] %m, %host : memref<?xf32>, memref<?xf32>
  gpu.memset [%u] %m, %a : memref<?xf32>, f32
  gpu.dealloc %m : memref<?xf32>
  gpu.host_register %any : memref<*xf32>
  return
}
func.func @sparse(%n: index, %i: memref<?xindex>, %v: memref<?xf64>, %t: !gpu.async.token) -> (!gpu.sparse.spmat_handle, !gpu.sparse.dntensor_handle, !gpu.sparse.spgemmop_handle) {
  %a, %t1 = gpu.create_csr async [%t] %n, %n, %n, %i, %i, %v : memref<?xindex>, memref<?xindex>, memref<?xf64>
  %x, %t2 = gpu.create_dn_tensor async [%t1] %v, %n : index into memref<?xf64>
  %s, %t3 = gpu.spmv_buffer_size async [%t2] %a{TRANSPOSE}, %x, %x into f64
  %s2:2, %t5 = gpu.spmm_buffer_size async [%t2] %a, %x, %x : index, index into f64
  %t6 = gpu.spmm async [%t2] %a, %x{TRANSPOSE}, %x, %v : memref<?xf64> into f64
  %p, %t7 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %n, %n, %v : memref<?xf64>
  %d, %t4 = gpu.spgemm_create_descr async [%t3]
  %z, %t8 = gpu.spgemm_work_estimation_or_compute async [%t4] {COMPUTE} %a, %a, %a, %d, %n, %v : f32 into memref<?xf64>
  %r:3 = gpu.spmat_get_size %a
  return %a, %x, %d : !gpu.sparse.spmat_handle, !gpu.sparse.dntensor_handle, !gpu.sparse.spgemmop_handle
}
func.func @matrices(%m: memref<32x32xf16>, %i: index, %h: f16) {
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x8xf16, "AOp">
  %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !gpu.mma_matrix<8 x 16 x f16,"BOp">
  %c = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "COp">
  %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  %e = gpu.subgroup_mma_elementwise addf %c, %d : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
  %f = gpu.subgroup_mma_extract_thread_local %e[%i] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
  %g = gpu.subgroup_mma_insert_thread_local %f, %e[%i] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  gpu.subgroup_mma_store_matrix %g, %m[%i, %i] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<32x32xf16>
  return
}
func.func @warps(%lane: index, %v: vector<2xf32>) {
  gpu.warp_execute_on_lane_0(%lane)[32] {}
  %r = gpu.warp_execute_on_lane_0(%lane)[4] args(%v : vector<2xf32>) -> (vector<2xf32>) { ^bb0(%w: vector<8xf32>): gpu.yield %w : vector<8xf32> } {note}
  return
}
}
