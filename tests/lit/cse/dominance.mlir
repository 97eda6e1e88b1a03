// RUN: nestpass-opt -allow-unregistered-dialect -cse %s -o - | FileCheck %s

// CHECK-LABEL: func @diamond
//  CHECK-NEXT:   %[[TOP:.*]] = arith.addi
//       CHECK: ^bb1:
//  CHECK-NEXT:   arith.muli %[[TOP]]
//       CHECK: ^bb2:
//  CHECK-NEXT:   arith.muli %[[TOP]]
//       CHECK: ^bb3(%{{.*}}: i32):
//  CHECK-NEXT:   arith.muli %[[TOP]]
func.func @diamond(%c: i1, %a: i32) -> (i32, i32) {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.addi %a, %a : i32
  %2 = arith.muli %1, %a : i32
  cf.br ^end(%2 : i32)
^right:
  %3 = arith.muli %0, %a : i32
  cf.br ^end(%3 : i32)
^end(%x: i32):
  %4 = arith.muli %0, %a : i32
  return %x, %4 : i32, i32
}

// CHECK-LABEL: func @dominator_comes_later_in_the_text
//       CHECK: ^bb1:
//  CHECK-NEXT:   return %[[SUM:.*]] : i32
//       CHECK: ^bb2:
//  CHECK-NEXT:   %[[SUM]] = arith.addi
func.func @dominator_comes_later_in_the_text(%a: i32) -> i32 {
  cf.br ^first
^second:
  %0 = arith.addi %a, %a : i32
  return %0 : i32
^first:
  %1 = arith.addi %a, %a : i32
  "t.use"(%1) : (i32) -> ()
  cf.br ^second
}

// CHECK-LABEL: func @unreachable_blocks_are_left
//       CHECK: ^bb1:
//  CHECK-NEXT:   arith.addi
//  CHECK-NEXT:   arith.addi
func.func @unreachable_blocks_are_left(%a: i32) -> i32 {
  return %a : i32
^never:
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a : i32
  return %1 : i32
}

// CHECK-LABEL: func @into_a_region_but_not_out
//  CHECK-NEXT:   %[[OUTER:.*]] = arith.addi
//  CHECK-NEXT:   scf.if
//  CHECK-NEXT:     arith.muli %[[OUTER]]
//       CHECK:   }
//  CHECK-NEXT:   arith.muli %[[OUTER]]
func.func @into_a_region_but_not_out(%c: i1, %a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  scf.if %c {
    %1 = arith.addi %a, %a : i32
    %2 = arith.muli %1, %a : i32
    "t.use"(%2) : (i32) -> ()
  }
  %3 = arith.muli %0, %a : i32
  return %3 : i32
}

// An unknown operation might be isolated from above.
// CHECK-LABEL: func @not_into_an_unknown_region
//  CHECK-NEXT:   arith.constant 1
//  CHECK-NEXT:   "t.region"
//  CHECK-NEXT:     arith.constant 1
func.func @not_into_an_unknown_region() -> i32 {
  %0 = arith.constant 1 : i32
  "t.region"() ({
    %1 = arith.constant 1 : i32
    "t.use"(%1) : (i32) -> ()
  }) : () -> ()
  return %0 : i32
}

// CHECK-LABEL: func @equal_loops
//  CHECK-NEXT:   %[[ADD:.*]] = scf.for
//       CHECK:   }
//  CHECK-NEXT:   %[[MUL:.*]] = scf.for
//  CHECK-NEXT:     arith.muli
//       CHECK:   return %[[ADD]], %[[MUL]], %[[ADD]]
func.func @equal_loops(%n: index) -> (index, index, index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.addi %x, %i : index
    scf.yield %y : index
  }
  %1 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.muli %x, %i : index
    scf.yield %y : index
  }
  %2 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    %y = arith.addi %x, %i : index
    scf.yield %y : index
  }
  return %0, %1, %2 : index, index, index
}

// Within regions, the order of operands counts even where they commute.
// CHECK-LABEL: func @swapped_inside
//       CHECK:   scf.execute_region
//       CHECK:   scf.execute_region
func.func @swapped_inside(%a: i32, %b: i32) -> (i32, i32) {
  %0 = scf.execute_region -> i32 {
    %x = arith.addi %a, %b : i32
    scf.yield %x : i32
  }
  %1 = scf.execute_region -> i32 {
    %x = arith.addi %b, %a : i32
    scf.yield %x : i32
  }
  return %0, %1 : i32, i32
}

// In a graph region a use may come first. One that was visited already keeps its operand.
// CHECK-LABEL: module @graph
//  CHECK-NEXT:   "t.use"(%[[FIRST:.*]]) :
//  CHECK-NEXT:   %[[SUM:.*]] = arith.addi %[[SECOND:.*]], %[[FIRST]]
//  CHECK-NEXT:   %[[FIRST]] = arith.constant 1
//  CHECK-NEXT:   %[[SECOND]] = arith.constant 1
//  CHECK-NEXT:   "t.use"(%[[SUM]], %[[FIRST]])
module @graph {
  "t.use"(%2) : (i32) -> ()
  %0 = arith.addi %2, %1 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 1 : i32
  "t.use"(%0, %2) : (i32, i32) -> ()
}
