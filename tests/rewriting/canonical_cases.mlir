func.func @cast_into_users(%m: memref<4xf32>, %u: memref<*xf32>, %i: index, %x: f32) -> (f32, f32, index, index, index) {
  %c0 = arith.constant 0 : index
  %d = memref.cast %m : memref<4xf32> to memref<?xf32>
  %r = memref.cast %u : memref<*xf32> to memref<?xf32>
  memref.store %x, %d[%i] : memref<?xf32>
  memref.prefetch %d[%i], read, locality<1>, data : memref<?xf32>
  memref.copy %d, %r : memref<?xf32> to memref<?xf32>
  memref.copy %r, %r : memref<?xf32> to memref<?xf32>
  %0 = memref.load %d[%i] : memref<?xf32>
  %1 = memref.atomic_rmw addf %x, %r[%i] : (f32, memref<?xf32>) -> f32
  %2 = memref.dim %d, %c0 : memref<?xf32>
  %3 = memref.rank %d : memref<?xf32>
  %4 = memref.rank %u : memref<*xf32>
  memref.dealloc %d : memref<?xf32>
  return %0, %1, %2, %3, %4 : f32, f32, index, index, index
}
func.func @cast_chains(%m: memref<4xf32>) -> (memref<4xf32>, memref<*xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) {
  %d = memref.cast %m : memref<4xf32> to memref<?xf32>
  %0 = memref.cast %d : memref<?xf32> to memref<4xf32>
  %1 = memref.cast %d : memref<?xf32> to memref<*xf32>
  %2 = memref.cast %1 : memref<*xf32> to memref<4xf32>
  %s = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %3 = memref.memory_space_cast %s : memref<4xf32, 1> to memref<4xf32>
  %a = memref.assume_alignment %m, 16 : memref<4xf32>
  %4 = memref.assume_alignment %a, 16 : memref<4xf32>
  return %0, %1, %2, %3, %4 : memref<4xf32>, memref<*xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>
}
func.func @sizes(%n: index, %bytes: memref<?xi8>, %e: memref<0xf32>, %f: memref<?xf32>) -> (memref<?x?x?xf32>, memref<?x?xf32>, index, index) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %minus = arith.constant -1 : index
  %0 = memref.alloc(%c5, %n, %minus) {alignment = 64} : memref<?x?x?xf32>
  %1 = memref.view %bytes[%n][%c5, %n] : memref<?xi8> to memref<?x?xf32>
  %2 = memref.dim %0, %c1 : memref<?x?x?xf32>
  %3 = memref.dim %1, %c1 : memref<?x?xf32>
  memref.copy %e, %f : memref<0xf32> to memref<?xf32>
  return %0, %1, %2, %3 : memref<?x?x?xf32>, memref<?x?xf32>, index, index
}
func.func @view_of_cast(%n: index) -> memref<?xf32> {
  %b = memref.alloc() : memref<64xi8>
  %d = memref.cast %b : memref<64xi8> to memref<?xi8>
  %0 = memref.view %d[%n][%n] : memref<?xi8> to memref<?xf32>
  return %0 : memref<?xf32>
}
func.func @subviews(%m: memref<8x8xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %0 = memref.subview %m[%c1, %n] [%c2, %n] [%c2, 1] : memref<8x8xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %1 = memref.subview %m[%c2, 0] [1, %n] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1], offset: ?>>
  %2 = memref.subview %m[0, 0] [8, 8] [1, 1] : memref<8x8xf32> to memref<8x8xf32>
  %3 = memref.subview %m[0, 0] [8, 8] [1, 1] : memref<8x8xf32> to memref<8x8xf32, strided<[8, 1]>>
  %d = memref.cast %m : memref<8x8xf32> to memref<?x?xf32>
  %4 = memref.subview %d[1, 1] [%n, 2] [1, 1] : memref<?x?xf32> to memref<?x2xf32, strided<[?, 1], offset: ?>>
  %5 = memref.subview %m[%c9, 0] [1, 1] [1, 1] : memref<8x8xf32> to memref<f32, strided<[], offset: ?>>
  "acme.use"(%0, %1, %2) : (memref<?x?xf32, strided<[?, 1], offset: ?>>, memref<?xf32, strided<[1], offset: ?>>, memref<8x8xf32>) -> ()
  "acme.use"(%3, %4, %5) : (memref<8x8xf32, strided<[8, 1]>>, memref<?x2xf32, strided<[?, 1], offset: ?>>, memref<f32, strided<[], offset: ?>>) -> ()
  %size = memref.dim %1, %c0 : memref<?xf32, strided<[1], offset: ?>>
  return %size : index
}
func.func @reinterpret(%m: memref<8xf32>, %n: index) -> (memref<?xf32, strided<[?], offset: ?>>, memref<8xf32>, memref<?xf32>) {
  %c2 = arith.constant 2 : index
  %d = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = memref.reinterpret_cast %d to offset: [%c2], sizes: [%n], strides: [%c2] : memref<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %1 = memref.reinterpret_cast %0 to offset: [0], sizes: [8], strides: [1] : memref<?xf32, strided<[?], offset: ?>> to memref<8xf32>
  %2 = memref.reinterpret_cast %m to offset: [0], sizes: [%c2], strides: [1] : memref<8xf32> to memref<?xf32>
  return %0, %1, %2 : memref<?xf32, strided<[?], offset: ?>>, memref<8xf32>, memref<?xf32>
}
func.func @reshapes(%m: memref<4x4xf32>) -> (memref<4x4xf32>, memref<4x4xf32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32> into memref<16xf32>
  %0 = memref.expand_shape %flat [[0, 1]] output_shape [4, 4] : memref<16xf32> into memref<4x4xf32>
  %1 = memref.transpose %m (i, j) -> (i, j) : memref<4x4xf32> to memref<4x4xf32>
  return %0, %1 : memref<4x4xf32>, memref<4x4xf32>
}
func.func @scopes(%m: memref<f32>, %x: f32) {
  memref.alloca_scope {
    memref.store %x, %m[] : memref<f32>
  }
  memref.alloca_scope {
    "acme.work"() : () -> ()
  }
  memref.alloca_scope {
    %0 = memref.alloca() : memref<f32>
    "acme.use"(%0) : (memref<f32>) -> ()
  }
  return
}
func.func @calls_and_casts(%x: i32, %y: f32) -> (i32, f32, i32) {
  %true = arith.constant true
  cf.assert %true, "holds"
  %f = func.constant @calls_and_casts : (i32, f32) -> (i32, f32, i32)
  %r:3 = func.call_indirect %f(%x, %y) : (i32, f32) -> (i32, f32, i32)
  %pair = builtin.unrealized_conversion_cast %r#0, %y : i32, f32 to tuple<i32, f32>
  %0:2 = builtin.unrealized_conversion_cast %pair : tuple<i32, f32> to i32, f32
  %1 = builtin.unrealized_conversion_cast %x : i32 to i32
  return %0#0, %0#1, %1 : i32, f32, i32
}
func.func @conversions(%a: i8, %b: i8, %w: i32, %h: f16, %f: f32) -> (i32, i1, i16, i8, index, i32, f32, f32, f16, f32) {
  %c24 = arith.constant 24 : i32
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %0 = arith.andi %x, %y : i32
  %1 = arith.cmpi eq, %x, %y : i32
  %2 = arith.trunci %x : i32 to i16
  %top = arith.shrsi %w, %c24 exact : i32
  %3 = arith.trunci %top overflow<nuw> : i32 to i8
  %4 = arith.index_cast %x : i32 to index
  %i = arith.index_cast %w : i32 to index
  %5 = arith.index_cast %i : index to i32
  %wide = arith.sitofp %w : i32 to f64
  %6 = arith.truncf %wide : f64 to f32
  %short = arith.truncf %f fastmath<contract> : f32 to f16
  %7 = arith.extf %short fastmath<contract> : f16 to f32
  %long = arith.extf %h : f16 to f64
  %8 = arith.truncf %long : f64 to f16
  %p = arith.negf %f : f32
  %q = arith.negf %6 : f32
  %9 = arith.divf %p, %q fastmath<nnan> : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i32, i1, i16, i8, index, i32, f32, f32, f16, f32
}
func.func @truncations(%x: i64) -> (i8, i8) {
  %a = arith.trunci %x overflow<nuw> : i64 to i32
  %0 = arith.trunci %a overflow<nuw> : i32 to i8
  %b = arith.trunci %x overflow<nuw> : i64 to i32
  %1 = arith.trunci %b : i32 to i8
  return %0, %1 : i8, i8
}
func.func @dynamic_tensors(%t: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %0 = arith.subi %t, %t : tensor<?xi32>
  %1 = arith.andi %t, %t : tensor<?xi32>
  return %0, %1 : tensor<?xi32>, tensor<?xi32>
}
func.func @nested_ifs(%a: i32, %b: i32) -> (i32, i32) {
  %c = arith.cmpi slt, %a, %b : i32
  %d = arith.cmpi ult, %a, %b : i32
  %r:2 = scf.if %c -> (i32, i32) {
    %inner = scf.if %d -> i32 {
      %v = "acme.read"() : () -> i32
      scf.yield %v : i32
    } else {
      scf.yield %a : i32
    }
    scf.yield %inner, %a : i32, i32
  } else {
    scf.yield %a, %b : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
func.func @while_with_if(%start: i32, %limit: i32) -> i32 {
  %r = scf.while (%i = %start) : (i32) -> i32 {
    %seen = "acme.read"(%i) : (i32) -> i32
    %go = arith.cmpi slt, %seen, %limit : i32
    %next = scf.if %go -> i32 {
      %v = "acme.step"(%seen) : (i32) -> i32
      scf.yield %v : i32
    } else {
      scf.yield %i : i32
    }
    scf.condition(%go) %next : i32
  } do {
  ^bb0(%j: i32):
    scf.yield %j : i32
  }
  return %r : i32
}
func.func @while_knows_its_test(%a: i32, %b: i64, %limit: i32) -> (i64, i32) {
  %r:2 = scf.while (%i = %a, %k = %b) : (i32, i64) -> (i64, i32) {
    %go = arith.cmpi slt, %i, %limit : i32
    scf.condition(%go) %k, %i : i64, i32
  } do {
  ^bb0(%l: i64, %j: i32):
    %stop = arith.cmpi sge, %j, %limit : i32
    %v:2 = "acme.step"(%stop, %j, %l) : (i1, i32, i64) -> (i32, i64)
    scf.yield %v#0, %v#1 : i32, i64
  }
  return %r#0, %r#1 : i64, i32
}
func.func @loop_distances(%low: i32) {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %minus = arith.constant -1 : i32
  %high = arith.addi %low, %c4 overflow<nsw> : i32
  scf.for %i = %low to %high step %c4 : i32 {
    "acme.once"(%i) : (i32) -> ()
  }
  scf.for unsigned %i = %low to %high step %c4 : i32 {
    "acme.may_wrap"(%i) : (i32) -> ()
  }
  scf.for unsigned %i = %minus to %c4 step %c1 : i32 {
    "acme.never"(%i) : (i32) -> ()
  }
  return
}
func.func @parallel_loops(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c1) to (%n) step (%c1) {
      "acme.use"(%i, %j) : (index, index) -> ()
    }
  }
  %sum = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%x) -> f32 {
    %v = "acme.read"(%i) : (index) -> f32
    scf.reduce(%v : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  return %sum : f32
}
func.func @forall_loops(%n: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.forall (%i, %j, %k) in (%c4, %c1, %n) {
    "acme.use"(%i, %j, %k) : (index, index, index) -> ()
  }
  scf.forall (%i) = (3) to (4) step (2) {
    "acme.once"(%i) : (index) -> ()
  }
  scf.forall (%i) in (0) {
    "acme.never"(%i) : (index) -> ()
  }
  scf.forall (%i, %j) in (1, %c4) {
    "acme.use"(%i, %j) : (index, index) -> ()
  } {mapping = []}
  return
}
func.func @branching_region(%c: i1) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c weights([1, 9]), ^skip, ^other
  ^skip:
    cf.br ^first
  ^first:
    %a = "acme.first"() : () -> i32
    scf.yield %a : i32
  ^other:
    %b = "acme.other"() : () -> i32
    cf.cond_br %c, ^first, ^last
  ^last:
    scf.yield %b : i32
  }
  "acme.use"(%r) : (i32) -> ()
  return %r : i32
}
func.func @unknown_operations(%x: i32) {
  %one = arith.constant 1 : i32
  %unused = "acme.add"(%one, %x) : (i32, i32) -> i32
  "acme.scope"() ({
    %inner = arith.constant 1 : i32
    %p = arith.addi %q, %x : i32
    %q = arith.muli %p, %x : i32
    "acme.use"(%inner) : (i32) -> ()
  }) : () -> ()
  "acme.branch"()[^next] : () -> ()
^next:
  return
}
