!pair = !llvm.struct<"pair", (i32, array<2 x f32>)>
module {
  llvm.comdat @table {
    llvm.comdat_selector @any any
    llvm.comdat_selector @large largest
  }
  llvm.mlir.global @plain() : i32
  llvm.mlir.global internal constant @text("hi\00")
  llvm.mlir.global private unnamed_addr constant @typed("hi") {addr_space = 1 : i32, alignment = 8 : i64} : !llvm.array<2 x i8>
  llvm.mlir.global weak_odr hidden thread_local local_unnamed_addr @every(3 : i32) comdat(@table::@any) {dso_local, section = "s", externally_initialized, note} : i32
  llvm.mlir.global common @zeros(dense<0> : tensor<4xi32>) : !llvm.array<4 x i32>
  llvm.mlir.global @computed() : !llvm.ptr {
    %0 = llvm.mlir.addressof @plain : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias weak protected thread_local unnamed_addr @other {dso_local} : i32 {
    %0 = llvm.mlir.addressof @computed : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias @bare : i32 {
    %0 = llvm.mlir.addressof @computed : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc @chosen : !llvm.func<void ()>, !llvm.ptr @resolver
  llvm.mlir.ifunc internal unnamed_addr @chosen2 : !llvm.func<void ()>, !llvm.ptr @resolver {dso_local}
  llvm.func @resolver() -> !llvm.ptr {
    %0 = llvm.mlir.addressof @nothing : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.global_ctors ctors = [@resolver], priorities = [0 : i32], data = [#llvm.zero]
  llvm.linker_options ["-lm"]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
  llvm.func @nothing()
  llvm.func @personality(...) -> i32
  llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.noundef})
  llvm.func @twice(i32) -> i32 attributes {sym_visibility = "private", memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}
  llvm.func linkonce_odr hidden unnamed_addr fastcc @header(%a: i32 {llvm.range = #llvm.constant_range<i32, -1, 12>}, ...) vscale_range(1, 16) comdat(@table::@large) attributes {dso_local, no_inline, frame_pointer = #llvm.framePointerKind<"non-leaf">, target_features = #llvm.target_features<["+sse"]>, uwtable_kind = #llvm.uwtableKind<async>} {
    llvm.return
  }
  llvm.func cc_10 @numbered() attributes {target_features = #llvm.target_features<[]>}
  llvm.func @types(!llvm.ptr<3>, !pair, !llvm.struct<packed (i8, ptr<0>)>, !llvm.struct<"o", opaque>, !llvm.struct<()>, !llvm.struct<"p", packed (struct<(ptr)>, vector<2x!llvm.ptr>)>, !llvm.target<"t", i32, !llvm.ptr, 1, 2>, !llvm.target<"u">, !llvm.target<"v", 3>, !llvm.ppc_fp128, !llvm.x86_amx, !llvm.token, !llvm.metadata, !llvm.array<2 x !llvm.array<0 x ppc_fp128>>, !llvm.struct<"self", (struct<"self">)>, !llvm.struct<(target<"w">, x86_amx)>) attributes {a = !llvm.void, b = !llvm.label, c = !llvm.func<i32 (...)>, d = !llvm.func<void (ptr, i8, ...)>}
  llvm.func @values(%i: i32, %f: f32, %p: !llvm.ptr, %v: vector<4xi32>, %s: !pair, %w: vector<[4]xf32>) {
    %0 = llvm.add %i, %i overflow<nuw, nsw> : i32
    %1 = llvm.sub %i, %i overflow<none> {note} : i32
    %2 = llvm.udiv exact %i, %i : i32
    %3 = llvm.icmp "slt" %i, %i {note} : i32
    %4 = llvm.icmp "eq" %v, %v : vector<4xi32>
    %5 = llvm.fcmp "_false" %f, %f {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
    %6 = llvm.fcmp "olt" %w, %w : vector<[4]xf32>
    %7 = llvm.fadd %f, %f {fastmathFlags = #llvm.fastmath<nnan, ninf, nsz, arcp, contract, afn, reassoc>} : f32
    %8 = llvm.alloca %i x !pair {alignment = 0 : i64} : (i32) -> !llvm.ptr
    %9 = llvm.alloca inalloca %i x f32 {alignment = 4 : i64, note} : (i32) -> !llvm.ptr<1>
    %10 = llvm.getelementptr inbounds|nuw %p[%i, 1, -1] : (!llvm.ptr, i32) -> !llvm.ptr, !pair
    %11 = llvm.getelementptr nusw %p[%v] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, i8
    %12 = llvm.load volatile %p atomic syncscope("x") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %13 = llvm.load %p invariant dereferenceable<bytes = 4, mayBeNull = true> : !llvm.ptr -> !llvm.ptr
    llvm.store volatile %i, %p : i32, !llvm.ptr
    %14 = llvm.extractvalue %s[1, 0] : !pair
    %15 = llvm.insertvalue %i, %s[0] {note} : !pair
    %16 = llvm.shufflevector %v, %v [0, -1] : vector<4xi32>
    %17 = llvm.extractelement %v[%i : i32] : vector<4xi32>
    %18 = llvm.insertelement %i, %v[%i : i32] : vector<4xi32>
    %19 = llvm.cmpxchg weak %p, %i, %i acq_rel monotonic : !llvm.ptr, i32
    %20 = llvm.atomicrmw _and %p, %i monotonic : !llvm.ptr, i32
    llvm.fence syncscope("x") seq_cst
    %21 = llvm.select %3, %f, %f : i1, f32
    %22 = llvm.trunc %i overflow<nsw> : i32 to i8
    %23 = llvm.zext nneg %i : i32 to i64
    %24 = llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = intel "bswap $0", "=r,r" %i : (i32) -> i32
    llvm.inline_asm "nop", "" : () -> ()
    %25 = llvm.mlir.constant(dense<1.0> : vector<2xf32>) : vector<2xf32>
    %26 = llvm.mlir.constant(1 : index) : i64
    %27 = llvm.intr.fma(%f, %f, %f) : (f32, f32, f32) -> f32
    %28 = "llvm.intr.ctlz"(%i) <{is_zero_poison = true}> : (i32) -> i32
    llvm.intr.assume %3 ["align"(%p, %i : !llvm.ptr, i32), "cold"()] : i1
    llvm.intr.assume %3 : i1
    llvm.intr.lifetime.start %8 : !llvm.ptr
    %29 = llvm.va_arg %p : (!llvm.ptr) -> i32
    %30 = llvm.freeze %i : i32
    %31 = llvm.dso_local_equivalent @nothing : !llvm.ptr
    %32 = llvm.blockaddress <function = @flow, tag = <id = 1>> : !llvm.ptr
    %33 = llvm.intr.expect %i, %i : i32
    %34 = llvm.intr.stacksave : !llvm.ptr
    %35 = llvm.mlir.none : !llvm.token
    llvm.return
  }
  llvm.func @calls(%i: i32, %p: !llvm.ptr) {
    llvm.call @nothing() : () -> ()
    llvm.call @chosen() : () -> ()
    %0 = llvm.call tail @twice(%i) {no_unwind} : (i32 {llvm.noundef}) -> (i32 {llvm.signext})
    %1 = llvm.call @printf(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    %2 = llvm.call fastcc musttail %p(%i) ["a"(%i : i32), "b"()] {note} : !llvm.ptr, (i32) -> f32
    llvm.call %p(%i, %i) vararg(!llvm.func<void (i32, ...)>) [] : !llvm.ptr, (i32, i32 {llvm.noundef}) -> ()
    %3 = llvm.call_intrinsic "llvm.abs"(%i) ["a"(%p : !llvm.ptr)] {fastmathFlags = #llvm.fastmath<fast>} : (i32 {llvm.noundef}) -> i32
    llvm.call_intrinsic "llvm.donothing"() : () -> ()
    llvm.return
  }
  llvm.func @flow(%i: i32, %c: i1, %p: !llvm.ptr) -> i32 attributes {personality = @personality} {
    %null = llvm.mlir.zero : !llvm.ptr
    %none = llvm.mlir.undef : !llvm.array<0 x ptr>
    llvm.cond_br %c weights([1, 2]), ^bb1(%i : i32), ^bb2
  ^bb1(%x: i32):
    llvm.switch %x : i32, ^bb1(%i : i32) [
      -1: ^bb2,
      7: ^bb1(%x : i32)
    ] {branch_weights = array<i32: 1, 2, 3>}
  ^bb2:
    llvm.blocktag <id = 1>
    llvm.switch %c : i1, ^bb3 [1: ^bb3]
  ^bb3:
    llvm.switch %i : i32, ^bb4 []
  ^bb4:
    llvm.indirectbr %p : !llvm.ptr, [^bb1(%i : i32), ^bb5]
  ^bb5:
    %0 = llvm.invoke @twice(%i) to ^bb6 unwind ^bb7(%i : i32) : (i32) -> i32
  ^bb6:
    llvm.invoke fastcc %p(%i) to ^bb8(%i : i32) unwind ^bb7(%i : i32) vararg(!llvm.func<void (...)>) ["a"(%i : i32)] {note} : !llvm.ptr, (i32 {llvm.noundef}) -> ()
  ^bb7(%y: i32):
    %1 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %none : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
    llvm.resume %1 : !llvm.struct<(ptr, i32)>
  ^bb8(%z: i32):
    llvm.return %z : i32
  ^bb9:
    llvm.indirectbr %p : !llvm.ptr, []
  ^bb10:
    llvm.unreachable
  }
}
