func.func @tiles(%a: vector<[4]xf32>, %m: vector<[4]xi1>, %h: vector<[8]xf16>, %hm: vector<[8]xi1>, %mem: memref<?x?xf32>, %i: index, %p: f32, %mm: vector<[4]x[4]xi1>) {
  %0 = arm_sme.outerproduct %a, %a : vector<[4]xf32>, vector<[4]xf32>
  %1 = arm_sme.outerproduct %a, %a kind<sub> acc(%0) masks(%m, %m) : vector<[4]xf32>, vector<[4]xf32>
  %2 = arm_sme.fmopa_2way %h, %h acc(%1) masks(%hm, %hm) : vector<[8]xf16>, vector<[8]xf16> into vector<[4]x[4]xf32>
  %3 = arm_sme.tile_load %mem[%i, %i], %p, %mm layout<vertical> : memref<?x?xf32>, vector<[4]x[4]xf32>
  %4 = arm_sme.extract_tile_slice %3[%i] : vector<[4]xf32> from vector<[4]x[4]xf32>
  %5 = arm_sme.insert_tile_slice %4, %3[%i] : vector<[4]xf32> into vector<[4]x[4]xf32>
  arm_sme.tile_store %5, %mem[%i, %i], %mm : memref<?x?xf32>, vector<[4]x[4]xf32>
  return
}
