// passes: convert-arith-to-llvm
func.func @ints(%a: i32, %b: i32, %i: index, %j: index, %w: i64, %c: i1) {
  %0 = arith.addi %a, %b overflow<nsw> : i32
  %1 = arith.subi %i, %j overflow<nsw, nuw> {foo.bar} : index
  %2 = arith.muli %1, %j : index
  %3 = arith.divsi %a, %b exact : i32
  %4 = arith.divui %a, %b : i32
  %5 = arith.remsi %a, %b : i32
  %6 = arith.shli %a, %b overflow<nuw> : i32
  %7 = arith.shrsi %a, %b exact : i32
  %8 = arith.trunci %a overflow<nsw> : i32 to i8
  %9 = arith.index_cast %a : i32 to index
  %10 = arith.index_cast %i : index to i64
  %11 = arith.index_castui %i : index to i32
  %12:2 = arith.addui_extended %a, %b : i32, i1
  %13:2 = arith.mulsi_extended %a, %b : i32
  %14:2 = arith.mului_extended %i, %j : index
  %15 = arith.ceildivsi %a, %b : i32
  %16 = arith.ceildivui %a, %b : i32
  %17 = arith.floordivsi %i, %j : index
  %18 = arith.select %c, %i, %j : index
  %19 = arith.cmpi ult, %i, %j : index
  %20 = arith.maxui %a, %b : i32
  "t.use"(%2, %9, %10, %12#1, %17) : (index, index, i64, i1, index) -> ()
  return
}
func.func @floats(%a: f32, %b: f32, %e: f8E4M3FN, %t: tensor<2xf32>, %m: memref<2xf32>, %c: i1) {
  %0 = arith.addf %a, %b fastmath<nnan,ninf> : f32
  %1 = arith.negf %a fastmath<fast> : f32
  %2 = arith.maximumf %a, %b : f32
  %3 = arith.minnumf %a, %b : f32
  %4 = arith.cmpf uno, %a, %b fastmath<fast> : f32
  %5 = arith.extf %a : f32 to f64
  %6 = arith.truncf %a : f32 to f16
  %8 = arith.bitcast %a : f32 to i32
  %9 = arith.fptoui %a : f32 to i32
  %10 = arith.addf %e, %e : f8E4M3FN
  %11 = arith.addf %t, %t : tensor<2xf32>
  %12 = arith.constant 1.0 : f8E4M3FN
  %13 = arith.constant dense<1.0> : tensor<2xf32>
  %14 = arith.bitcast %m : memref<2xf32> to memref<2xi32>
  %15 = arith.bitcast %e : f8E4M3FN to i8
  %16 = arith.select %c, %e, %12 : f8E4M3FN
  return
}
func.func @vectors(%a: vector<4xi32>, %b: vector<2x4xf32>, %z: vector<f32>, %i: vector<4xindex>, %c: i1) {
  %0 = arith.addi %a, %a : vector<4xi32>
  %1 = arith.mulf %b, %b : vector<2x4xf32>
  %2 = arith.mulf %z, %z : vector<f32>
  %3 = arith.constant dense<[1, 2, 3, 4]> : vector<4xindex>
  %4 = arith.constant dense<1.0> : vector<2x4xf32>
  %5 = arith.index_cast %i : vector<4xindex> to vector<4xi32>
  %6 = arith.cmpf olt, %b, %1 : vector<2x4xf32>
  %7:2 = arith.mului_extended %a, %a : vector<4xi32>
  %8:2 = arith.addui_extended %a, %0 : vector<4xi32>, vector<4xi1>
  %9 = arith.constant dense<1.0> : vector<f32>
  %10 = arith.select %c, %b, %1 : vector<2x4xf32>
  return
}
