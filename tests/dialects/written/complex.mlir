func.func @numbers(%a: f32) attributes {a = #complex.number<:f32 0.1, -2.0>, b = #complex.number<:f64 0.1, 0x7FF0000000000000> : complex<f64>} {
  %0 = complex.constant [1.0 : f32, 0.5 : f32] : complex<f32>
  %1 = complex.create %a, %a : complex<f32>
  %2 = complex.mul %0, %1 fastmath<fast> : complex<f32>
  %3 = complex.abs %2 : complex<f32>
  %4 = complex.bitcast %2 : complex<f32> to i64
  %5 = complex.eq %0, %1 : complex<f32>
  %c = arith.constant 2 : i32
  %6 = complex.powi %0, %c : complex<f32>, i32
  return
}
