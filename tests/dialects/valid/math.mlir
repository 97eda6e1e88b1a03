module {
  func.func @unary(%arg0: f32) {
    %0 = math.absf %arg0 : f32
    %1 = math.acos %arg0 : f32
    %2 = math.acosh %arg0 : f32
    %3 = math.asin %arg0 : f32
    %4 = math.asinh %arg0 : f32
    %5 = math.atan %arg0 : f32
    %6 = math.atanh %arg0 : f32
    %7 = math.cbrt %arg0 : f32
    %8 = math.ceil %arg0 : f32
    %9 = math.cos %arg0 : f32
    %10 = math.cosh %arg0 : f32
    %11 = math.erf %arg0 : f32
    %12 = math.erfc %arg0 : f32
    %13 = math.exp %arg0 : f32
    %14 = math.exp2 %arg0 : f32
    %15 = math.expm1 %arg0 : f32
    %16 = math.floor %arg0 : f32
    %17 = math.log %arg0 : f32
    %18 = math.log10 %arg0 : f32
    %19 = math.log1p %arg0 : f32
    %20 = math.log2 %arg0 : f32
    %21 = math.round %arg0 : f32
    %22 = math.roundeven %arg0 : f32
    %23 = math.rsqrt %arg0 : f32
    %24 = math.sin %arg0 : f32
    %25 = math.sinh %arg0 : f32
    %26 = math.sqrt %arg0 : f32
    %27 = math.tan %arg0 : f32
    %28 = math.tanh %arg0 : f32
    %29 = math.trunc %arg0 fastmath<fast> : f32
    return
  }
  func.func @several(%arg0: vector<2xf64>, %arg1: vector<2xi32>) {
    %0 = math.atan2 %arg0, %arg0 : vector<2xf64>
    %1 = math.copysign %arg0, %arg0 : vector<2xf64>
    %2 = math.powf %arg0, %arg0 fastmath<afn> : vector<2xf64>
    %3 = math.fma %arg0, %arg0, %arg0 : vector<2xf64>
    %4 = math.clampf %arg0 to [%arg0, %arg0] fastmath<nnan> : vector<2xf64>
    %5 = math.fpowi %arg0, %arg1 : vector<2xf64>, vector<2xi32>
    %sin, %cos = math.sincos %arg0 : vector<2xf64>
    return
  }
  func.func @integers(%arg0: i16) {
    %0 = math.absi %arg0 : i16
    %1 = math.ctlz %arg0 : i16
    %2 = math.ctpop %arg0 : i16
    %3 = math.cttz %arg0 : i16
    %4 = math.ipowi %arg0, %arg0 : i16
    return
  }
  func.func @classes(%arg0: f32, %arg1: tensor<?xf16>) {
    %0 = math.isfinite %arg0 : f32
    %1 = math.isinf %arg1 : tensor<?xf16>
    %2 = math.isnan %arg0 {fastmath = #arith.fastmath<nsz>} : f32
    %3 = math.isnormal %arg0 : f32
    return
  }
}
