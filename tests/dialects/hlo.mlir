module {
  func.func @scans(%arg0: tensor<4xf32>, %arg1: tensor<f32>) {
    %0:2 = chlo.scan(%arg0) inits (%arg1) dimension=0  {
    ^bb0(%input: tensor<f32>, %carry: tensor<f32>):
      stablehlo.return %input, %carry : tensor<f32>, tensor<f32>
    } : (tensor<4xf32>, tensor<f32>) -> (tensor<4xf32>, tensor<f32>)
    %1:2 = chlo.scan(%arg0) inits (%arg1) dimension=0  attributes {foo, is_associative = false, is_reverse = true, scan_dim_size = 4 : i64} {
    ^bb0(%input: tensor<f32>, %carry: tensor<f32>):
      stablehlo.return %input, %carry : tensor<f32>, tensor<f32>
    } : (tensor<4xf32>, tensor<f32>) -> (tensor<4xf32>, tensor<f32>)
    %2 = chlo.scan(%arg0) inits () dimension=0  attributes {is_reverse = false} {
    ^bb0(%input: tensor<f32>):
      stablehlo.return %input : tensor<f32>
    } : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func private @g(tensor<4xf32>) -> tensor<4xf32>
  func.func @composites(%arg0: tensor<4xf32>, %arg1: tensor<f32>, %arg2: tensor<4x4xf32>, %arg3: tensor<1xi64>, %arg4: tensor<4xi1>, %arg5: tensor<i32>, %arg6: tensor<3x4x4xf32>, %arg7: tensor<3xi32>, %arg8: tensor<4xi32>) {
    %0 = stablehlo.composite "a.b" %arg0 ({
    ^bb0(%arg9: tensor<4xf32>):
      stablehlo.return %arg9 : tensor<4xf32>
    }, {
      stablehlo.return 
    }) {decomposition = @g, foo} : (tensor<4xf32>) -> tensor<4xf32>
    %1 = stablehlo.composite "a.b" %arg0 {decomposition = @g} : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func @options(%arg0: tensor<4xf32>, %arg1: tensor<f32>, %arg2: tensor<4x4xf32>, %arg3: tensor<1xi64>, %arg4: tensor<4xi1>, %arg5: tensor<i32>, %arg6: tensor<3x4x4xf32>, %arg7: tensor<3xi32>, %arg8: tensor<4xi32>) {
    stablehlo.custom_call @"a b"() {backend_config = ""} : () -> ()
    stablehlo.custom_call @"a b"() : () -> ()
    %0 = stablehlo.exponential %arg0 : tensor<4xf32>
    %1 = stablehlo.exponential %arg0 {result_accuracy = #stablehlo.result_accuracy<atol = 1.000000e-05, rtol = 0.12345678910000001, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<4xf32>
    %2 = stablehlo.cholesky %arg2 : tensor<4x4xf32>
    %3 = stablehlo.cholesky %arg2 : tensor<4x4xf32>
    %4 = stablehlo.dot %arg2, %arg2, precision = [HIGH, HIGH] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %5 = stablehlo.dot %arg2, %arg2, precision = [] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %6 = stablehlo.einsum %arg2, %arg2, config = "ab,bc->ac" : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %7 = stablehlo.unary_einsum %arg2, config = "ab->ab" : (tensor<4x4xf32>) -> tensor<4x4xf32>
    %8 = stablehlo.dynamic_broadcast_in_dim %arg0, %arg3, dims = [0] {known_expanding_dimensions = array<i64>} : (tensor<4xf32>, tensor<1xi64>) -> tensor<?xf32>
    %9 = stablehlo.compare EQ, %arg0, %arg0, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
    %10 = stablehlo.dot_general %arg2, %arg2, contracting_dims = [] x [], precision = [] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4x4x4xf32>
    return
  }
  func.func @corners(%arg0: tensor<4xf32>, %arg1: tensor<f32>, %arg2: tensor<4x4xf32>, %arg3: tensor<1xi64>, %arg4: tensor<4xi1>, %arg5: tensor<i32>, %arg6: tensor<3x4x4xf32>, %arg7: tensor<3xi32>, %arg8: tensor<4xi32>) {
    %values, %indices = chlo.top_k(%arg0, k = 2) {foo} : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
    %0 = chlo.constant {foo} dense<1> : tensor<i32>
    %1 = "chlo.constant_like"(%arg0) <{value = 1.000000e+00 : f32}> : (tensor<4xf32>) -> tensor<4xf32>
    %2 = chlo.broadcast_add %arg0, %arg1 {broadcast_dimensions = array<i64>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %3 = chlo.broadcast_compare %arg0, %arg1 {compare_type = #chlo<comparison_type FLOAT>, comparison_direction = #chlo<comparison_direction EQ>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xi1>
    %4 = chlo.broadcast_select %arg4, %arg0, %arg1 : (tensor<4xi1>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %5 = chlo.zeta %arg0, %arg0 {foo} : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
    %6 = chlo.next_after %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
    %7 = chlo.polygamma %arg0, %arg0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
    %8 = chlo.mulhi %arg8, %arg8 : tensor<4xi32>, tensor<4xi32> -> tensor<4xi32>
    %9 = chlo.is_inf %arg0 : tensor<4xf32> -> tensor<4xi1>
    %10 = chlo.erf_inv %arg0 {foo} : tensor<4xf32> -> tensor<4xf32>
    %11 = "chlo.ragged_dot"(%arg2, %arg6, %arg7) <{precision_config = [#chlo<precision HIGH>, #chlo<precision HIGH>], ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x4xf32>, tensor<3x4x4xf32>, tensor<3xi32>) -> tensor<4x4xf32>
    stablehlo.optimization_barrier {foo}()
    %12 = stablehlo.optimization_barrier {foo} %arg0 : tensor<4xf32>
    %13 = stablehlo.after_all  : !stablehlo.token
    %14 = stablehlo.tuple  : tuple<>
    %c = stablehlo.constant {foo} dense<1> : tensor<i32>
    %cst = stablehlo.constant dense<(1.000000e+00,1.000000e+00)> : tensor<complex<f32>>
    %15 = stablehlo.slice %arg1 [] : (tensor<f32>) -> tensor<f32>
    %16 = stablehlo.dynamic_update_slice %arg1, %arg1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %17 = stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.add across dimensions = [0] {foo} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %18 = stablehlo.reduce(%arg0 init: %arg1) across dimensions = [0] {foo} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
     reducer(%arg9: tensor<f32>, %arg10: tensor<f32>)  {
      %27 = stablehlo.subtract %arg9, %arg10 : tensor<f32>
      stablehlo.return %27 : tensor<f32>
    }
    %19 = stablehlo.reduce(%arg0 init: %arg1) across dimensions = [0] {foo} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
     reducer(%arg9: tensor<f32>, %arg10: tensor<f32>)  {
      %27 = stablehlo.add %arg10, %arg9 : tensor<f32>
      stablehlo.return %27 : tensor<f32>
    }
    %20 = stablehlo.reduce(%arg0 init: %arg1) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
     reducer(%arg9: tensor<f32>, %arg10: tensor<f32>)  {
      %27 = chlo.zeta %arg9, %arg10 : tensor<f32>, tensor<f32> -> tensor<f32>
      stablehlo.return %27 : tensor<f32>
    }
    %21 = stablehlo.while(%iterArg = %arg0) : tensor<4xf32> attributes {foo}
    cond {
      %c_0 = stablehlo.constant dense<true> : tensor<i1>
      stablehlo.return %c_0 : tensor<i1>
    } do {
      stablehlo.return %iterArg : tensor<4xf32>
    }
    stablehlo.while()
    cond {
      %c_0 = stablehlo.constant dense<true> : tensor<i1>
      stablehlo.return %c_0 : tensor<i1>
    } do {
      stablehlo.return 
    }
    %22 = stablehlo.convolution(%arg2, %arg2) dim_numbers = [b, f]x[i, o]->[b, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %23 = stablehlo.convolution(%arg2, %arg2) dim_numbers = [b, f]x[i, o]->[b, f], window = {stride = [], pad = [], lhs_dilate = [], reverse = []} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %24 = stablehlo.convolution(%arg6, %arg6) dim_numbers = [0, b, f]x[0, i, o]->[0, b, f], window = {stride = [1], pad = [[0, 0]], lhs_dilate = [1], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<3x4x4xf32>, tensor<3x4x4xf32>) -> tensor<1x4x4xf32>
    %output, %batch_mean, %batch_var = "stablehlo.batch_norm_training"(%arg2, %arg0, %arg0) <{epsilon = 1.000000e-01 : f32, feature_index = 0 : i64}> : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>)
    %25 = "stablehlo.torch_index_select"(%arg0, %arg8) <{batch_dims = 0 : i64, dim = 0 : i64}> : (tensor<4xf32>, tensor<4xi32>) -> tensor<4xf32>
    %26 = stablehlo.reverse %arg0, dims = [0] : tensor<4xf32>
    return
  }
  sdy.mesh @m = <["a"=2, "b"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]> {foo}
  sdy.mesh @e = <[]>
  func.func @sharded(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"a", ?}p1, {?}], replicated={"b":(1)2}>}) attributes {a = #sdy.sharding<mesh<["a"=2]>, [], unreduced={"a"}>, b = #sdy.op_sharding_rule<([i, j], [])->([ij]) {i=2, j=2} reduction={i}, custom>, c = #sdy<manual_axes{"a"}>, d = #sdy.sharding_per_value<[]>, e = #sdy<axis_ref_list{"a"}>, f = #sdy<list_of_axis_ref_lists[{"a"}, {}]>, g = #sdy<all_to_all_param_list[{"a"}: 0->1]>} {
    %0 = sdy.sharding_constraint %arg0 <@m, [{"a"}, {}]> : tensor<8x8xf32>
    %1 = sdy.all_reduce {"b"} %0 out_sharding=<@m, [{"a"}, {}]> : tensor<8x8xf32>
    %2 = sdy.reduce_scatter [{}, {"b"}] %0 out_sharding=<@m, [{"a"}, {"b"}]> : tensor<8x8xf32>
    %3 = sdy.propagation_barrier %0 allowed_direction=FORWARD : tensor<8x8xf32>
    %4 = sdy.named_computation<"foo">(%0) in_shardings=[<@m, [{}, {}]>] out_shardings=[<@m, [{}, {}]>] (%arg1: tensor<8x8xf32>) {
      sdy.return %arg1 : tensor<8x8xf32>
    } {foo} : (tensor<8x8xf32>) -> tensor<8x8xf32>
    sdy.manual_computation() in_shardings=[] out_shardings=[] manual_axes={} () {
      sdy.return
    } : () -> ()
    %5 = sdy.constant {foo} dense<1> : tensor<i32>
    %6 = sdy.reshard %0 <@m, [{"a"}, {}]> : tensor<8x8xf32>
    %7 = sdy.all_gather [{"a"}, {}] %6 out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
    %8 = sdy.all_slice [{}, {"b":(1)2}] %7 out_sharding=<@m, [{}, {"b":(1)2}]> : tensor<8x8xf32>
    %9 = sdy.all_to_all [{"a"}: 0->1] %6 out_sharding=<@m, [{}, {"a"}]> : tensor<8x8xf32>
    %10 = sdy.collective_permute %6 out_sharding=<@m, [{"b":(1)2}, {}]> : tensor<8x8xf32>
    %11 = sdy.replicated_to_unreduced {"b"} %6 out_sharding=<@m, [{"a"}, {}], unreduced={"b"}> : tensor<8x8xf32>
    %12 = sdy.sharded_to_unreduced [{"a"}, {}] %6 out_sharding=<@m, [{}, {}], unreduced={"a"}> : tensor<8x8xf32>
    %13 = stablehlo.negate %arg0 : tensor<8x8xf32>
    %14 = sdy.data_flow_edge %13 sharding=<@m, [{}, {}]> : tensor<8x8xf32>
    sdy.sharding_group %arg0 group_id=3 : tensor<8x8xf32>
    return
  }
  func.func @others(%arg0: tensor<4xf32>, %arg1: tensor<f32>, %arg2: tensor<4x4xf32>, %arg3: tensor<1xi64>, %arg4: tensor<4xi1>, %arg5: tensor<i32>, %arg6: tensor<4xi32>, %arg7: !stablehlo.token, %arg8: tuple<tensor<4xf32>>, %arg9: tensor<i1>, %arg10: tensor<2xui64>) {
    %0 = stablehlo.abs %arg0 : tensor<4xf32>
    %1 = stablehlo.cbrt %arg0 : tensor<4xf32>
    %2 = stablehlo.ceil %arg0 : tensor<4xf32>
    %3 = stablehlo.convert %arg0 : tensor<4xf32>
    %4 = stablehlo.cosine %arg0 : tensor<4xf32>
    %5 = stablehlo.exponential_minus_one %arg0 : tensor<4xf32>
    %6 = stablehlo.floor %arg0 : tensor<4xf32>
    %7 = stablehlo.imag %arg0 : tensor<4xf32>
    %8 = stablehlo.log %arg0 : tensor<4xf32>
    %9 = stablehlo.log_plus_one %arg0 : tensor<4xf32>
    %10 = stablehlo.logistic %arg0 : tensor<4xf32>
    %11 = stablehlo.real %arg0 : tensor<4xf32>
    %12 = stablehlo.round_nearest_afz %arg0 : tensor<4xf32>
    %13 = stablehlo.round_nearest_even %arg0 : tensor<4xf32>
    %14 = stablehlo.rsqrt %arg0 : tensor<4xf32>
    %15 = stablehlo.sign %arg0 : tensor<4xf32>
    %16 = stablehlo.sine %arg0 : tensor<4xf32>
    %17 = stablehlo.sqrt %arg0 : tensor<4xf32>
    %18 = stablehlo.tan %arg0 : tensor<4xf32>
    %19 = stablehlo.tanh %arg0 : tensor<4xf32>
    %20 = stablehlo.count_leading_zeros %arg6 : tensor<4xi32>
    %21 = stablehlo.not %arg6 : tensor<4xi32>
    %22 = stablehlo.popcnt %arg6 : tensor<4xi32>
    %23 = stablehlo.and %arg6, %arg6 : tensor<4xi32>
    %24 = stablehlo.or %arg6, %arg6 : tensor<4xi32>
    %25 = stablehlo.xor %arg6, %arg6 : tensor<4xi32>
    %26 = stablehlo.divide %arg6, %arg6 : tensor<4xi32>
    %27 = stablehlo.maximum %arg6, %arg6 : tensor<4xi32>
    %28 = stablehlo.minimum %arg6, %arg6 : tensor<4xi32>
    %29 = stablehlo.multiply %arg6, %arg6 : tensor<4xi32>
    %30 = stablehlo.power %arg6, %arg6 : tensor<4xi32>
    %31 = stablehlo.remainder %arg6, %arg6 : tensor<4xi32>
    %32 = stablehlo.shift_left %arg6, %arg6 : tensor<4xi32>
    %33 = stablehlo.shift_right_arithmetic %arg6, %arg6 : tensor<4xi32>
    %34 = stablehlo.shift_right_logical %arg6, %arg6 : tensor<4xi32>
    %35 = stablehlo.atan2 %arg0, %arg0 : tensor<4xf32>
    %36 = stablehlo.is_finite %arg0 : (tensor<4xf32>) -> tensor<4xi1>
    %37 = stablehlo.clamp %arg1, %arg0, %arg1 : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %38 = stablehlo.complex %arg0, %arg0 : tensor<4xcomplex<f32>>
    %39 = stablehlo.select %arg4, %arg0, %arg0 : tensor<4xi1>, tensor<4xf32>
    %40 = stablehlo.select %arg4, %arg0, %arg0 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<?xf32>
    %41 = stablehlo.reduce_precision %arg0, format = e5m2 : tensor<4xf32>
    %42 = stablehlo.bitcast_convert %arg0 : (tensor<4xf32>) -> tensor<4xi32>
    %43 = stablehlo.dynamic_reshape %arg0, %arg3 : (tensor<4xf32>, tensor<1xi64>) -> tensor<?xf32>
    %44 = stablehlo.real_dynamic_slice %arg0, %arg3, %arg3, %arg3 : (tensor<4xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
    %45 = stablehlo.dynamic_pad %arg0, %arg1, %arg3, %arg3, %arg3 : (tensor<4xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
    %46 = stablehlo.broadcast %arg0, sizes = [4] : (tensor<4xf32>) -> tensor<4x4xf32>
    %47 = stablehlo.pad %arg0, %arg1, low = [-1], high = [1], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %48 = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<4xf32>) -> tensor<i32>
    %49 = stablehlo.set_dimension_size %arg0, %arg5, dim = 0 : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
    %50 = stablehlo.dynamic_iota %arg3, dim = 0 : (tensor<1xi64>) -> tensor<?xf32>
    %51 = stablehlo.slice %arg2 [1:4:2, 0:4] : (tensor<4x4xf32>) -> tensor<2x4xf32>
    %52 = stablehlo.dynamic_slice %arg0, %arg5, sizes = [4] : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
    %53 = stablehlo.concatenate %arg0, %arg0, dim = 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
    %54 = stablehlo.get_tuple_element %arg8[0] : (tuple<tensor<4xf32>>) -> tensor<4xf32>
    %55 = stablehlo.tuple %arg0, %arg1 : tuple<tensor<4xf32>, tensor<f32>>
    %56 = stablehlo.fft %arg0, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
    %57 = stablehlo.cholesky %arg2, lower = true : tensor<4x4xf32>
    %58 = stablehlo.rng %arg1, %arg1, %arg3, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
    %59 = stablehlo.create_token : !stablehlo.token
    %60 = stablehlo.after_all %arg7, %arg7 : !stablehlo.token
    %61 = stablehlo.replica_id : tensor<ui32>
    %62 = stablehlo.partition_id : tensor<ui32>
    %63 = stablehlo.dot_general %arg2, %arg2, batching_dims = [0] x [0], contracting_dims = [1] x [1], algorithm = <lhs_precision_type = f32, rhs_precision_type = f32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4xf32>
    %64 = "stablehlo.all_gather"(%arg0) <{all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<8xf32>
    %65 = "stablehlo.all_reduce"(%arg0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> ({
    ^bb0(%arg11: tensor<f32>, %arg12: tensor<f32>):
      %78 = stablehlo.add %arg11, %arg12 : tensor<f32>
      stablehlo.return %78 : tensor<f32>
    }) : (tensor<4xf32>) -> tensor<4xf32>
    %66 = "stablehlo.reduce_scatter"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
    ^bb0(%arg11: tensor<f32>, %arg12: tensor<f32>):
      %78 = stablehlo.add %arg11, %arg12 : tensor<f32>
      stablehlo.return %78 : tensor<f32>
    }) : (tensor<4xf32>) -> tensor<2xf32>
    %67 = "stablehlo.all_to_all"(%arg0) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
    %68 = "stablehlo.collective_broadcast"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
    %69 = "stablehlo.cross-replica-sum"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
    %70 = "stablehlo.collective_permute"(%arg0) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
    %71 = "stablehlo.infeed"(%arg7) <{infeed_config = ""}> : (!stablehlo.token) -> !stablehlo.token
    %72 = "stablehlo.outfeed"(%arg0, %arg7) <{outfeed_config = ""}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    %73 = "stablehlo.send"(%arg0, %arg7) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    %74 = "stablehlo.recv"(%arg7) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true}> : (!stablehlo.token) -> !stablehlo.token
    %75 = "stablehlo.map"(%arg0, %arg0) <{dimensions = array<i64: 0>}> ({
    ^bb0(%arg11: tensor<f32>, %arg12: tensor<f32>):
      %78 = stablehlo.add %arg11, %arg12 : tensor<f32>
      stablehlo.return %78 : tensor<f32>
    }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %76 = "stablehlo.case"(%arg5) ({
      stablehlo.return %arg0 : tensor<4xf32>
    }, {
      stablehlo.return %arg0 : tensor<4xf32>
    }) : (tensor<i32>) -> tensor<4xf32>
    %77 = "stablehlo.if"(%arg9) ({
      stablehlo.return %arg0 : tensor<4xf32>
    }, {
      stablehlo.return %arg0 : tensor<4xf32>
    }) : (tensor<i1>) -> tensor<4xf32>
    %output_state, %output = stablehlo.rng_bit_generator %arg10, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
    return
  }
}
