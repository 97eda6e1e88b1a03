!p = !ptr.ptr<#ptr.generic_space>
func.func @pointers(%m: memref<f32, #ptr.generic_space>, %i: index, %v: vector<4xindex>, %k: vector<4xi1>, %f: vector<4xf32>) attributes {a = #ptr.spec<size = 32, abi = 32, preferred = 64>, b = #ptr.spec<size = 32, abi = 32, preferred = 32, index = 16>} {
  %0 = ptr.to_ptr %m : memref<f32, #ptr.generic_space> -> !p
  %1 = ptr.get_metadata %m : memref<f32, #ptr.generic_space>
  %2 = ptr.from_ptr %0 metadata %1 : !p -> memref<f32, #ptr.generic_space>
  %3 = ptr.ptr_add inbounds %0, %i : !p, index
  %4 = ptr.ptr_add %0, %v : !p, vector<4xindex>
  %5 = ptr.load %3 : !p -> f32
  %6 = ptr.load volatile %3 atomic syncscope("s") acquire alignment = 4 nontemporal : !p -> f32
  ptr.store %6, %3 : f32, !p
  %7 = ptr.gather %4, %k, %f alignment = 8 : vector<4x!p> -> vector<4xf32>
  return
}
