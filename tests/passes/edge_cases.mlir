// Loops that run never or once.
module {
  func.func @trip(%arg0: i32) -> (i32, i32, i32, index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5_i32 = arith.constant 5 : i32
    %c6_i32 = arith.constant 6 : i32
    %0 = scf.for %arg1 = %c0 to %c0 step %c1 iter_args(%arg2 = %c5_i32) -> (i32) {
      %4 = arith.addi %c5_i32, %c6_i32 : i32
      scf.yield %4 : i32
    }
    %1 = scf.for %arg1 = %c0 to %c1 step %c1 iter_args(%arg2 = %c5_i32) -> (i32) {
      scf.yield %c6_i32 : i32
    }
    %2 = scf.for %arg1 = %c0 to %c1 step %c1 iter_args(%arg2 = %c5_i32) -> (i32) {
      %4 = arith.addi %arg2, %c6_i32 : i32
      scf.yield %4 : i32
    }
    %3 = scf.for %arg1 = %c0 to %c1 step %c1 iter_args(%arg2 = %c0) -> (index) {
      scf.yield %arg1 : index
    }
    return %0, %1, %2, %3 : i32, i32, i32, index
  }
}

// -----

// Only LLVM's annotations follow a loop to its back edge.
module {
  func.func @ann(%arg0: index, %arg1: i1) {
    scf.for %arg2 = %arg0 to %arg0 step %arg0 {
    } {foo = 1 : i64, llvm.loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
    scf.while : () -> () {
      "a.b"() : () -> ()
      scf.condition(%arg1)
    } do {
      scf.yield
    } attributes {bar, llvm.loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
    scf.while : () -> () {
      scf.condition(%arg1)
    } do {
      "a.b"() : () -> ()
      scf.yield
    } attributes {bar, llvm.loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
    scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
      scf.reduce 
    } {llvm.loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
    scf.execute_region no_inline {
      scf.yield
    }
    scf.forall (%arg2, %arg3) = (1, %arg0) to (%arg0, 8) step (2, 2) {
      "a.b"(%arg2, %arg3) : (index, index) -> ()
    } {llvm.loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
    return
  }
}

// -----

// What may be inlined, and where.
module {
  func.func private @cast(%arg0: i32) -> i64 {
    %0 = builtin.unrealized_conversion_cast %arg0 : i32 to i64
    return %0 : i64
  }
  func.func private @unk(%arg0: i32) -> i32 {
    %0 = "a.b"(%arg0) : (i32) -> i32
    return %0 : i32
  }
  func.func private @never(%arg0: i32) -> i32 {
    %0 = arith.trunci %arg0 : i32 to i1
    cf.cond_br %0, ^bb1, ^bb2
  ^bb1:
    cf.assert %0, "never"
    ub.unreachable
  ^bb2:
    return %arg0 : i32
  }
  func.func private @poison(%arg0: i32) -> i32 {
    %0 = ub.poison : i32
    %1 = arith.addi %0, %arg0 : i32
    return %1 : i32
  }
  func.func private @ll(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 : i32
    return %0 : i32
  }
  func.func private @two(%arg0: i32) -> i32 {
    cf.br ^bb1
  ^bb1:  // pred: ^bb0
    return %arg0 : i32
  }
  func.func private @decl()
  func.func nested @nest() {
    return
  }
  func.func @m(%arg0: i32, %arg1: i1) -> (i64, i32, i32, i32, i32, i32) {
    %0 = call @cast(%arg0) : (i32) -> i64
    %1 = call @unk(%arg0) : (i32) -> i32
    %2 = call @poison(%arg0) : (i32) -> i32
    %3 = call @ll(%arg0) : (i32) -> i32
    %4 = memref.alloca_scope  -> (i32) {
      %c1_i32 = arith.constant 1 : i32
      %6 = func.call @two(%c1_i32) : (i32) -> i32
      memref.alloca_scope.return %6 : i32
    }
    %5 = call @never(%arg0) : (i32) -> i32
    return %0, %1, %5, %2, %3, %4 : i64, i32, i32, i32, i32, i32
  }
}

// -----

// Visibility through nested symbol tables.
module @outer {
  module @a attributes {t.x = @keep} {
    func.func private @keep() {
      return
    }
    func.func nested @n() -> i32 {
      %c1_i32 = arith.constant 1 : i32
      return %c1_i32 : i32
    }
    func.func nested @n2() {
      return
    }
    func.func @p() -> i32 {
      %0 = call @n() : () -> i32
      return %0 : i32
    }
  }
  module @b attributes {sym_visibility = "private"} {
    func.func @q() {
      return
    }
    func.func nested @r() {
      return
    }
  }
  module @c attributes {sym_visibility = "private"} {
    func.func @q() {
      return
    }
  }
  module {
    func.func nested @x() {
      return
    }
    func.func @y() {
      return
    }
  }
  "t.use"() {r = @a::@n2, s = @b::@r, t = @nothing::@x} : () -> ()
  "t.sym"() {sym_name = "u", sym_visibility = "private"} : () -> ()
  memref.global "private" @g : memref<i32>
  func.func private @keep() {
    return
  }
}

// -----

// A cycle of three calls, and functions that are dead from the start.
module {
  func.func private @a() {
    call @b() : () -> ()
    return
  }
  func.func private @b() {
    call @c() : () -> ()
    return
  }
  func.func private @c() {
    call @a() : () -> ()
    call @d() : () -> ()
    return
  }
  func.func private @d() {
    call @e() : () -> ()
    call @e() : () -> ()
    return
  }
  func.func private @e()
  func.func @m() {
    call @b() : () -> ()
    call @d() : () -> ()
    return
  }
  func.func private @dead() {
    call @dead2() : () -> ()
    return
  }
  func.func private @dead2() {
    return
  }
}

// -----

// Reductions, and the regions and branches of unknown operations.
module {
  func.func @p(%arg0: index, %arg1: i32) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %0 = scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) init (%c0_i32) -> i32 {
      %1 = arith.addi %arg1, %arg1 : i32
      scf.reduce(%c0_i32 : i32) {
      ^bb0(%arg3: i32, %arg4: i32):
        %c3_i32 = arith.constant 3 : i32
        %2 = arith.addi %c3_i32, %c3_i32 : i32
        scf.reduce.return %c0_i32 : i32
      }
    }
    "a.r"() ({
    ^bb0(%arg2: i32):
      %1 = arith.addi %c0_i32, %c0_i32 : i32
      "a.br"(%1)[^bb1] : (i32) -> ()
    ^bb1:  // pred: ^bb0
      %2 = arith.subi %arg2, %arg2 : i32
      "a.y"(%2) : (i32) -> ()
    }, {
    }) : () -> ()
    return %0 : i32
  }
}
