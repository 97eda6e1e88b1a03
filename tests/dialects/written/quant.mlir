func.func private @loose(!quant.any<i8>, !quant.any<u4<1:7>:f16>, !quant.calibrated<f32<-0.998:1.2321>>)
func.func private @uniform(!quant.uniform<i8:f32, 0.0039215686274509803:-128>, !quant.uniform<ui8<0:255>:f32, 2.0:0>, !quant.uniform<si16<-8:7>:bf16, 0.25>, !quant.uniform<u8:f32, 1.0e-2:3>)
func.func private @axes(tensor<2x3x!quant.uniform<i8:f32:0, {0.5:1, 0.1}>>, tensor<2x4x!quant.uniform<i8:f32:{0:1, 1:2}, {{0.1:1, 2.0}, {3.0, 4.0:-1}}>>)
func.func @casts(%a: tensor<2xf32>) {
  %0 = quant.qcast %a : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32, 2.0>>
  %1 = quant.scast %0 : tensor<2x!quant.uniform<i8:f32, 2.0>> to tensor<2xi8>
  %2 = quant.dcast %0 : tensor<2x!quant.uniform<i8:f32, 2.0>> to tensor<2xf32>
  return
}
