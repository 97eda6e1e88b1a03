tosa.variable @state = dense<1.0> : tensor<2x2xf32>
tosa.variable @open {note} : tensor<?x3xi8>
tosa.variable @scalar : tensor<f32>
func.func @keywords(%x: tensor<1x4x4x2xf32>, %q: tensor<4xi8>, %m: tensor<1xi32>, %s: tensor<1xi8>, %i: i32, %b: i8) {
  %0 = tosa.argmax %x {axis = 3 : i32, nan_mode = IGNORE} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4xi32>
  %1 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = PROPAGATE} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %2 = tosa.maximum %x, %x : (tensor<1x4x4x2xf32>, tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %3 = tosa.minimum %x, %x {nan_mode = #tosa.nan_mode<IGNORE>, acme.note = "a", z = unit} : (tensor<1x4x4x2xf32>, tensor<1x4x4x2xf32>) -> tensor<*xf32>
  %4 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  %5 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<1x4x4x2xf32>) -> tensor<1x1x4x2xf32>
  %6 = tosa.reduce_min %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<1x4x4x2xf32>) -> tensor<?x4x4x2xf32>
  %7 = tosa.rescale %q, %m, %s, %s, %s {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %8 = tosa.apply_scale %i, %i, %b {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %9 = tosa.resize %x, %scale, %zero, %zero {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x7x7x2xf32>
  return
}
func.func @blocks(%x: tensor<1x2x32xf32>) {
  %0:2 = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf32>) -> (tensor<1x2x32xf4E2M1FN>, tensor<1x2x1xf8E8M0FNU>)
  %1 = tosa.cast_from_block_scaled %0#0, %0#1 {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<1x2x32xf4E2M1FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x32xf32>
  %2 = tosa.matmul_t_block_scaled %0#0, %0#1, %0#0, %0#1 {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<1x2x32xf4E2M1FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2x32xf4E2M1FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x2xf32>
  return
}
func.func @shapes(%x: tensor<1x5x5x2xf32>, %w: tensor<3x3x3x2xf32>, %b: tensor<3xf32>, %a: tensor<2x3xf32>, %c: tensor<1x3xi1>, %v: tensor<1x4x2xf32>, %i: tensor<1x3xi32>, %s: tensor<1xi8>, %q: tensor<2x!quant.uniform<i8:f32, 0.5:3>>) {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %k = "tosa.const"() <{values = dense<1> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 0.5:3>>
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x5x5x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x3xf32>
  %1 = tosa.avg_pool2d %x, %z, %z {acc_type = f32, kernel = array<i64: 5, 5>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x5x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %2 = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %3 = tosa.concat %a, %a {axis = 1 : i32} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  %one = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %four = tosa.concat_shape %two, %two : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<4>
  %4 = tosa.reshape %a, %one : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %5 = tosa.slice %a, %two, %two : (tensor<2x3xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1xf32>
  %pads = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %6 = tosa.pad %a, %pads, %z : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<4x5xf32>
  %7 = tosa.select %c, %a, %5 : (tensor<1x3xi1>, tensor<2x3xf32>, tensor<1x1xf32>) -> tensor<2x3xf32>
  %8 = tosa.mul %a, %5, %s : (tensor<2x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  %9 = tosa.gather %v, %i : (tensor<1x4x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  %10 = tosa.reverse %q {axis = 0 : i32} : (tensor<2x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<2x!quant.uniform<i8:f32, 0.5:3>>
  %11 = tosa.negate %a, %z, %z : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3xf32>
  return
}
func.func @flow(%c: tensor<i1>, %x: tensor<2x2xf32>) {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<2x2xf32> { tosa.yield %x : tensor<2x2xf32> } else { tosa.yield %x : tensor<2x2xf32> } {note}
  %1:2 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) { ^bb0(%a: tensor<2x2xf32>): tosa.yield %a, %a : tensor<2x2xf32>, tensor<2x2xf32> } else { ^bb0(%a: tensor<2x2xf32>): tosa.yield %a, %a : tensor<2x2xf32>, tensor<2x2xf32> }
  %2 = tosa.while_loop (%a = %x) : (tensor<2x2xf32>) -> tensor<2x2xf32> { tosa.yield %c : tensor<i1> } do { ^bb0(%a: tensor<2x2xf32>): tosa.yield %a : tensor<2x2xf32> } attributes {note}
  %3 = tosa.variable_read @state : tensor<2x2xf32>
  tosa.variable_write @state, %3 : tensor<2x2xf32>
  return
}
!bytes = tensor<4x!quant.uniform<u8:f32, 0.5:128>>
func.func @unsigned_storage(%zero: tensor<1xui8>) {
  %0 = "tosa.const"() {values = dense<200> : tensor<4xui8>} : () -> !bytes
  %1 = tosa.clamp %0 {min_val = 1 : ui8, max_val = 255 : ui8} : (!bytes) -> !bytes
  %2 = tosa.negate %1, %zero, %zero : (!bytes, tensor<1xui8>, tensor<1xui8>) -> !bytes
  return
}
