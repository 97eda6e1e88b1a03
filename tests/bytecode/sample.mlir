// One of each builtin attribute and type, each shape of region, and each kind of property.
#file = #llvm.di_file<"a.c" in "/src">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, producer = "cc", isOptimized = true, emissionKind = Full, nameTableKind = None>
#space = #llvm.di_namespace<name = "n", scope = #file, exportSymbols = true>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #int, sizeInBits = 64, dwarfAddressSpace = 0>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #pointer, flags = "Public|Vector", sizeInBits = 128, rank = <[DW_OP_deref]>, elements = #llvm.di_subrange<count = 2 : i64>>
#routine = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #array>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #file, entity = #space, line = 2>
#program = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #space, name = "g", file = #file, line = 3, scopeLine = 4, subprogramFlags = "Definition|Optimized", type = #routine, retainedNodes = #import>
#block = #llvm.di_lexical_block<scope = #program, file = #file, line = 5, column = 6>
#global = #llvm.di_global_variable<scope = #unit, name = "v", file = #file, line = 1, type = #int, isDefined = true>
#group = #llvm.access_group<id = distinct[2]<>>

module @outer attributes {
  t.integers = [true, -3 : i7, 200 : ui8, -1 : i16, 70000 : si32, -9223372036854775808, 18446744073709551615 : ui64, -1 : i128, 5 : i200, 7 : index],
  t.floats = [1.5 : f16, -2.0 : bf16, 0x7FC00001 : f32, -0.0, 1.0 : f80, 3.0 : f128, 1.0 : tf32, 0.5 : f8E4M3FN],
  t.others = [unit, "a\00\FFé", "typed" : i32, @a, @a::@b::@c, {k = {}}, distinct[3]<1>, distinct[3]<1>, distinct[4]<1>, #t.own<1> : f32],
  t.arrays = [array<i1: true, false>, array<i8>, array<i64: -1, 2>, array<f32: 1.5>],
  t.dense = [dense<[1, -2]> : tensor<2xi4>, dense<1.0> : vector<3xf32>, dense<> : tensor<0xi8>, dense<(1, 2)> : tensor<2xcomplex<i16>>, dense<["x", "y"]> : tensor<2x!t.s>, dense<"x"> : tensor<2x!t.s>, sparse<[[0, 1]], [5]> : tensor<2x2xi32>],
  t.bits = [dense<true> : tensor<9xi1>, dense<false> : tensor<1xi1>, dense<[true, false, true]> : tensor<3xi1>, dense<[0, 0, 0, 0, 0, 0, 0, 0, 1]> : tensor<9xi1>],
  t.resources = [dense_resource<wide> : tensor<2xi32>, dense_resource<narrow> : tensor<1xi8>, dense_resource<absent> : tensor<1xi8>],
  t.affine = [affine_map<(d0)[s0] -> (d0 + s0 * 3, d0 mod 2, d0 floordiv 4, d0 ceildiv 5)>, affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1)>, affine_set<(d0) : (d0 >= 0, d0 - 1 == 0)>, strided<[?, 1], offset: 4>],
  t.types = [none, tuple<i1, index>, (i8) -> (f32, f64), tensor<*xf32>, tensor<?x2xi8, "e">, vector<2x[4]xf16>, vector<f32>, memref<*xi8>, memref<*xi8, 1>, memref<2xi8>, memref<2xi8, strided<[2]>, "s">, f4E2M1FN, f8E8M0FNU],
  t.quant = [!quant.any<i8<-8:7>>, !quant.any<u4:f32>, !quant.calibrated<f32<-1.5:2.5>>, !quant.uniform<u8:f32, 0.25:3>, !quant.uniform<i8<-127:127>:f16:1, {0.5, 2.0:-1}>, !quant.uniform<i8:f32:{0:1, 1:2}, {{1.0, 2.0:1}, {3.0, 4.0}}>, !quant.uniform<i8:f32:{0:1}, {1.0, 1.0}>],
  t.locations = [loc("f":1:2 to 3:4), loc("f":1:2 to :9), loc("f":0:0), loc(callsite("n"("f":1:1) at fused["a", "b"])), loc(fused<1>[unknown])],
  t.debug = [#llvm.di_local_variable<scope = #block, name = "x", file = #file, line = 5, arg = 1, type = #array, flags = Artificial>, #llvm.di_label<scope = #llvm.di_lexical_block_file<scope = #block, discriminator = 1>, name = "l">, #llvm.di_global_variable_expression<var = #global, expr = <[DW_OP_LLVM_convert(32, DW_ATE_signed), DW_OP_LLVM_fragment(0, 8)]>>, #llvm.loop_annotation<unroll = <count = 2 : i32>, mustProgress = true, parallelAccesses = #group>, #group]
} {
  func.func private @declared(i32) -> i32
  func.func @loops(%n: index, %m: memref<?xi32> loc(unknown)) -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : index
    %buffer = memref.alloc(%n) {alignment = 8} : memref<?xi32>
    %sum = scf.for %i = %one to %n step %one iter_args(%so_far = %zero) -> i32 {
      %x = memref.load %m[%i] : memref<?xi32>
      %y = func.call @declared(%x) : (i32) -> i32
      %next = arith.addi %so_far, %y overflow<nsw> : i32
      scf.yield %next : i32
    }
    cf.br ^defines
  ^uses(%given: i32):
    %late = llvm.add %early, %given overflow<nuw> : i32
    return %late : i32
  ^defines:
    %early = arith.muli %sum, %sum : i32
    %test = arith.cmpi slt, %early, %zero : i32
    cf.cond_br %test, ^uses(%early : i32), ^uses(%zero : i32)
  }
  module @inner {
    "t.graph"() <{p = 1}> ({
      %a:2 = "t.pair"(%a#1, %b) <"raw"> {p = 2} : (i1, i1) -> (i1, i1)
      %b = "t.nested"() ({ "t.end"(%b, %a#0) : (i1, i1) -> () }, {}) : () -> i1
    }) : () -> ()
  }
}

{-#
  dialect_resources: { builtin: { narrow: "0x0100000007", wide: "0x100000000100000002000000" } }
#-}
