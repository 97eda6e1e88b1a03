// Written by hand: out of order, with defaults, and with metadata in place of aliases.
#file = #llvm.di_file<"a.c"  in  "/src">
#int = #llvm.di_basic_type<name = "int", tag = DW_TAG_base_type, encoding = DW_ATE_signed, sizeInBits = 32>
#same = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#name = "vector<int"
#unit = #llvm.di_compile_unit<
  id = distinct[3]<>, sourceLanguage = DW_LANG_C, file = <"a.c" in "/src">, isOptimized = false,
  emissionKind = Full, nameTableKind = Default>
#count = #llvm.di_local_variable<scope = #file, name = "n", line = 0, type = #same, flags = "Artificial">
#range = #llvm.di_subrange<count = #count, lowerBound = 1>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, name = #name, baseType = #int, elements = #range, #range>
#self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#list = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, flags = "Public|Vector", rank = <[DW_OP_deref]>, elements = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, dwarfAddressSpace = 0>>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = "Definition|Optimized", type = <callingConvention = DW_CC_normal, types = #llvm.di_null_type, #array, #list>, annotations = #llvm.di_annotation<name = "a", value = "b">>
#variable = #llvm.di_local_variable<scope = #llvm.di_lexical_block<scope = #f, line = 2>, name = "x", type = #int>
#global = #llvm.di_global_variable_expression<var = <name = "g", file = #file, line = 0, type = #int>, expr = <>>
#root = #llvm.tbaa_root
#char = #llvm.tbaa_type_desc<id = "char", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<access_type = #char, base_type = <id = "pair", members = {<#char, 0>, <#char, 1>}>, offset = 1>
#scope = #llvm.alias_scope<id = distinct[8]<>, domain = <id = distinct[9]<>, description = "d">>
#group = #llvm.access_group<id = distinct[10]<>>
#loop = #llvm.loop_annotation<unroll = <count = 4>, vectorize = <disable = false, width = 8 : i32>, parallelAccesses = #group, #group>

llvm.mlir.global @g() {dbg_exprs = [#global]} : i32
llvm.func @f(%p: !llvm.ptr) {
  llvm.intr.dbg.declare #variable = %p : !llvm.ptr
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_convert(64,DW_ATE_signed), DW_OP_plus_uconst(0x10)]> = %p : !llvm.ptr
  llvm.intr.dbg.label #llvm.di_label<scope = #f, name = "again">
  llvm.intr.experimental.noalias.scope.decl #scope
  llvm.br ^again
^again:
  %0 = llvm.load %p {tbaa = [#tag], alias_scopes = [#scope], access_groups = [#group]} : !llvm.ptr -> i8
  llvm.br ^again {loop_annotation = #loop}
} loc(fused<#f>["a.c":1:1])
