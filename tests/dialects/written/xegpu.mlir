func.func private @types(!xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 1>>, !xegpu.tensor_desc<16xf16, #xegpu.block_tdesc_attr<boundary_check = false, memory_space = slm>>, !xegpu.tensor_desc<16x2xf32, #xegpu.scatter_tdesc_attr<chunk_size = 2>>, !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>>, !xegpu.mem_desc<16x64xf16, #xegpu.mem_layout<stride = [1, 16], block = [16, 16]>>)
func.func @blocks(%m: memref<32x32xf16>, %p: ui64, %i: index) {
  %0 = xegpu.create_nd_tdesc %m[0, %i] : memref<32x32xf16> -> !xegpu.tensor_desc<8x16xf16>
  %1 = xegpu.create_nd_tdesc %p, shape : [%i, 32], strides : [32, 1] : ui64 -> !xegpu.tensor_desc<8x16xf16, #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>>
  %2 = xegpu.load_nd %0 <{l1_hint = #xegpu.cache_hint<cached>}> : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  xegpu.store_nd %2, %0[%i, 8] : vector<8x16xf16>, !xegpu.tensor_desc<8x16xf16>
  return
}
