module {
  func.func @constants() {
    %true = arith.constant true
    %c-7_i8 = arith.constant -7 : i8
    %c12 = arith.constant 12 : index
    %cst = arith.constant {note} 2.500000e+00 : f16
    %cst_0 = arith.constant dense<[1, 2]> : tensor<2xi32>
    %cst_1 = arith.constant dense<0.000000e+00> : vector<[4]xf32>
    return
  }
  func.func @wrapping(%arg0: i32, %arg1: i32) {
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.subi %arg0, %arg1 overflow<nsw> : i32
    %2 = arith.muli %arg0, %arg1 overflow<nsw, nuw> : i32
    %3 = arith.shli %arg0, %arg1 overflow<nuw> {note} : i32
    return
  }
  func.func @integers(%arg0: i32, %arg1: i32) {
    %0 = arith.andi %arg0, %arg1 : i32
    %1 = arith.ori %arg0, %arg1 : i32
    %2 = arith.xori %arg0, %arg1 : i32
    %3 = arith.maxsi %arg0, %arg1 : i32
    %4 = arith.maxui %arg0, %arg1 : i32
    %5 = arith.minsi %arg0, %arg1 : i32
    %6 = arith.minui %arg0, %arg1 : i32
    %7 = arith.floordivsi %arg0, %arg1 : i32
    %8 = arith.ceildivsi %arg0, %arg1 : i32
    %9 = arith.ceildivui %arg0, %arg1 : i32
    %10 = arith.remsi %arg0, %arg1 : i32
    %11 = arith.remui %arg0, %arg1 : i32
    %12 = arith.divui %arg0, %arg1 : i32
    %13 = arith.shrsi %arg0, %arg1 : i32
    %14 = arith.divsi %arg0, %arg1 exact : i32
    %15 = arith.shrui %arg0, %arg1 exact : i32
    return
  }
  func.func @floats(%arg0: f32, %arg1: f32) {
    %0 = arith.subf %arg0, %arg1 : f32
    %1 = arith.divf %arg0, %arg1 : f32
    %2 = arith.remf %arg0, %arg1 : f32
    %3 = arith.maximumf %arg0, %arg1 : f32
    %4 = arith.minimumf %arg0, %arg1 : f32
    %5 = arith.maxnumf %arg0, %arg1 : f32
    %6 = arith.minnumf %arg0, %arg1 : f32
    %7 = arith.addf %arg0, %arg1 fastmath<fast> : f32
    %8 = arith.mulf %arg0, %arg1 fastmath<nnan,contract> : f32
    %9 = arith.negf %arg0 fastmath<nsz> : f32
    return
  }
  func.func @extended(%arg0: i32, %arg1: vector<4xi8>) {
    %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
    %sum_0, %overflow_1 = arith.addui_extended %arg1, %arg1 : vector<4xi8>, vector<4xi1>
    %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
    %low_2, %high_3 = arith.mului_extended %arg1, %arg1 : vector<4xi8>
    return
  }
  func.func @choices(%arg0: index, %arg1: tensor<?xf32>) {
    %0 = arith.cmpi ule, %arg0, %arg0 : index
    %1 = arith.cmpf uno, %arg1, %arg1 fastmath<ninf> : tensor<?xf32>
    %2 = arith.cmpf true, %arg1, %arg1 : tensor<?xf32>
    %3 = arith.select %0, %arg0, %arg0 : index
    %4 = arith.select %0, %arg1, %arg1 : tensor<?xf32>
    %5 = arith.select %1, %arg1, %arg1 {note} : tensor<?xi1>, tensor<?xf32>
    return
  }
  func.func @integer_casts(%arg0: i32, %arg1: vector<4xi8>, %arg2: memref<2xi32>) {
    %0 = arith.extsi %arg0 : i32 to i64
    %1 = arith.extui %arg1 : vector<4xi8> to vector<4xi16>
    %2 = arith.trunci %arg0 overflow<nsw> : i32 to i1
    %3 = arith.sitofp %arg0 : i32 to f32
    %4 = arith.uitofp %arg1 : vector<4xi8> to vector<4xbf16>
    %5 = arith.index_cast %arg2 : memref<2xi32> to memref<2xindex>
    %6 = arith.index_castui %arg0 : i32 to index
    %7 = arith.bitcast %arg0 : i32 to f32
    %8 = arith.bitcast %arg2 : memref<2xi32> to memref<2xf32>
    return
  }
  func.func @float_casts(%arg0: f32, %arg1: tensor<2xf16>, %arg2: f8E8M0FNU, %arg3: f4E2M1FN) {
    %0 = arith.extf %arg1 : tensor<2xf16> to tensor<2xf32>
    %1 = arith.extf %arg0 fastmath<none> : f32 to f64
    %2 = arith.truncf %arg0 : f32 to f16
    %3 = arith.truncf %arg0 to_nearest_even fastmath<afn> : f32 to bf16
    %4 = arith.fptosi %arg0 : f32 to i8
    %5 = arith.fptoui %arg1 : tensor<2xf16> to tensor<2xi8>
    %6 = arith.scaling_extf %arg3, %arg2 : f4E2M1FN, f8E8M0FNU to f32
    %7 = arith.scaling_truncf %arg0, %arg2 upward : f32, f8E8M0FNU to f4E2M1FN
    return
  }
}
