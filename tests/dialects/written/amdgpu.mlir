func.func @products(%a: vector<4xf16>, %c: vector<4xf32>, %h: vector<16xf16>, %d: vector<8xf32>, %m: memref<4xf32, #amdgpu.address_space<fat_raw_buffer>>) {
  %0 = amdgpu.mfma 16x16x16 %a * %a + %c {blocks = 1 : i32} blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  %1 = amdgpu.wmma 16x16x16 %h * %h + %d : vector<16xf16>, vector<16xf16>, vector<8xf32>
  amdgpu.lds_barrier
  return
}
