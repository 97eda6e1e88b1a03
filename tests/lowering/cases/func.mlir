// passes: convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts
func.func private @ext(memref<?x4xf32>, memref<*xf32>, complex<f32>, ui8) -> (i32, index)
func.func private @tens(tensor<2xf32>)
func.func @marked(%m: memref<f32>, %x: i32 {llvm.noundef, foo.x}) -> (memref<f32> {foo.r}) attributes {foo.y = 1} {
  return %m : memref<f32>
}
func.func @kept(%m: memref<f32> {llvm.noalias}, %x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}
func.func @lk() attributes {llvm.linkage = #llvm.linkage<internal>, llvm.readnone} { return }
func.func private @va(i32) attributes {func.varargs = true}
func.func private @bare_source(memref<2xf32>) -> memref<2xf32> attributes {llvm.bareptr}
func.func @bare(%m: memref<2xf32>) attributes {llvm.bareptr} {
  %r = call @bare_source(%m) : (memref<2xf32>) -> memref<2xf32>
  call @bare(%r) : (memref<2xf32>) -> ()
  return
}
func.func public @wide(%m: memref<?x?xf32>) -> memref<?x?xf32> {
  return %m : memref<?x?xf32>
}
func.func @un(%u: memref<*xf32>) -> memref<*xf32> {
  %r = call @un(%u) : (memref<*xf32>) -> memref<*xf32>
  return %r : memref<*xf32>
}
func.func @two(%a: i32, %i: index, %c: i1) -> (i32, index) {
  %f = constant @two : (i32, index, i1) -> (i32, index)
  %r:2 = call_indirect %f(%a, %i, %c) : (i32, index, i1) -> (i32, index)
  %s:2 = call @two(%a, %i, %c) {no_inline, foo.z} : (i32, index, i1) -> (i32, index)
  cf.cond_br %c weights([1, 2]), ^a(%i : index), ^b
^a(%x: index):
  cf.switch %a : i32, [default: ^b, 3: ^a(%x : index)]
^b:
  return %r#0, %s#1 : i32, index
}
