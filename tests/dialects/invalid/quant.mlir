// expected-error @below {{illegal storage type size: 33}}
func.func private @f(!quant.uniform<i33:f32, 1.0>)

// -----

// expected-error @below {{illegal quantized dimension: -1}}
func.func private @f(!quant.uniform<i8:f32:-1, {1.0}>)

// -----

// expected-error @below {{illegal storage min and storage max: (7:1)}}
func.func private @f(!quant.any<i8<7:1>>)

// -----

// expected-error @below {{illegal min and max: (2.000000e+00:1.000000e+00)}}
func.func private @f(!quant.calibrated<f32<2.0:1.0>>)
