func.func private @plain(memref<4xf32, #spirv.storage_class<StorageBuffer>>, !spirv.ptr<f32, Function>) attributes {
  spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0,[Shader],[]>, #spirv.resource_limits<>>
}
func.func private @vendor() attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.6, [Shader, Float16], [SPV_KHR_storage_buffer_storage_class]>, api = Vulkan, AMD:DiscreteGPU:7,
  #spirv.resource_limits<subgroup_size = 64, max_compute_workgroup_size = [1024, 1024, 64], max_compute_workgroup_invocations = 128, min_subgroup_size = 32>>}
func.func private @unknown() attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [], []>, ARM:Unknown, #spirv.resource_limits<max_compute_workgroup_size = [128 : i32, 128 : i32, 64 : i32]>>}
func.func @values(%p: !spirv.ptr<i32,Workgroup>, %v: vector<2xi32>, %i: i32, %a: !spirv.array<4xf32, stride = 4>, %r: !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>) -> !spirv.array<4 x f32, stride=4> {
  %0 = spirv.IEqual %v, %v : vector<2xi32>
  %1 = spirv.AtomicIAdd <Device> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  return %a : !spirv.array<4 x f32, stride=4>
}
