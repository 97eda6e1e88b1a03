func.func @f() {
  // expected-error @below {{expects parent op to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'}}
  scf.yield
  return
}

// -----

func.func @f(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{expects parent op 'func.func'}}
    func.return
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expects regions to end with 'scf.yield', found 'ub.unreachable'}}
  scf.for %i = %n to %n step %n {
    ub.unreachable
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{different number of region iter_args and yielded values: 0 != 1}}
  scf.for %i = %n to %n step %n {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.yield to Region #0: region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = scf.for %i = %n to %n step %n iter_args(%p = %x) -> f32 {
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'}}
  %r = scf.for %i = %n to %n step %n iter_args(%p = %x) -> f32 {
    scf.yield %n : index
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{mismatch in number of loop-carried values and defined values}}
  %r = scf.for %i = %n to %n step %n iter_args(%p = %x) -> (f32, f32) {
  }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be signless integer or index, but got 'f32'}}
  scf.for %i = %x to %x step %x : f32 {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{mismatch in number of loop-carried values and defined values}}
  %r = "scf.for"(%n, %n, %n) ({
  ^body(%i: index):
    scf.yield
  }) : (index, index, index) -> f32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected induction variable to be same type as bounds and step}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{different number of inits and region iter_args: 0 != 1}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: index, %p: f32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expects a non-empty block}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: index):
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  "scf.for"(%n, %n, %n) ({
  ^body(%i: index):
    // expected-error @below {{block with no terminator}}
    %0 = arith.addi %i, %i : index
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{region #0 ('region') failed to verify constraint: region with 1 blocks}}
  "scf.for"(%n, %n, %n) ({
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %a: i32) {
  // expected-error @below {{failed to verify that all of {lowerBound, upperBound, step} have same type}}
  "scf.for"(%n, %n, %a) ({
  ^body(%i: index):
    scf.yield
  }) : (index, index, i32) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{0-th init and 0-th region iter_arg have different type: 'f32' != 'i32'}}
  %r = "scf.for"(%n, %n, %n, %x) ({
  ^body(%i: index, %p: i32):
    scf.yield %p : i32
  }) : (index, index, index, f32) -> f32
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{0-th region iter_arg and 0-th loop result have different type: 'f32' != 'i32'}}
  %r = "scf.for"(%n, %n, %n, %x) ({
  ^body(%i: index, %p: f32):
    scf.yield %p : f32
  }) : (index, index, index, f32) -> i32
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{must have an else block if defining values}}
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: region branch point has 1 operands, but region successor needs 0 inputs}}
  scf.if %c {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32, %n: index) {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: successor operand type #0 'index' should match successor input type #0 'f32'}}
  %r = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %n : index
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{region #0 should have no arguments}}
  scf.if %c {
  ^body(%p: f32):
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{expects region #0 to have 0 or 1 blocks}}
  scf.if %c {
    scf.yield
  ^next:
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{region needs to have at least one block}}
  scf.execute_region {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{region cannot have any arguments}}
  scf.execute_region {
  ^body(%p: f32):
    scf.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = scf.execute_region -> f32 {
    scf.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{expects the 'after' region to terminate with 'scf.yield'}}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.condition(%c)
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected as many input types as operands (expected 0 got 1)}}
  scf.while : (f32) -> () {
  } do {
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.condition to parent: region branch point has 1 operands, but region successor needs 0 inputs}}
  scf.while : () -> () {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.condition to Region #1: region branch point has 1 operands, but region successor needs 0 inputs}}
  %r = scf.while : () -> f32 {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.condition to parent: successor operand type #0 'f32' should match successor input type #0 'i32'}}
  %r = scf.while : () -> i32 {
    scf.condition(%c) %x : f32
  } do {
  ^body(%p: f32):
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.yield to Region #0: region branch point has 1 operands, but region successor needs 0 inputs}}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.yield to Region #0: successor operand type #0 'f32' should match successor input type #0 'index'}}
  scf.while (%p = %n) : (index) -> () {
    scf.condition(%c)
  } do {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%x: f32, %c: i1) {
  // expected-error @below {{along control flow edge from parent to Region #0: region branch point has 1 operands, but region successor needs 0 inputs}}
  "scf.while"(%x) ({
    scf.condition(%c)
  }, {
    scf.yield
  }) : (f32) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has duplicate case value: 1}}
  scf.index_switch %n
  case 1 {
    scf.yield
  }
  case 1 {
    scf.yield
  }
  default {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected each region to return 1 values, but default region returns 0}}
  %r = scf.index_switch %n -> f32
  default {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected result #0 of each region to be 'f32'}}
  %r = scf.index_switch %n -> f32
  default {
    scf.yield %n : index
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected region to end with scf.yield, but got ub.unreachable}}
  scf.index_switch %n
  default {
    ub.unreachable
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{region #1 ('caseRegions') failed to verify constraint: region with 1 blocks}}
  scf.index_switch %n
  case 1 {
  }
  default {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has 0 case regions but 1 case values}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({
    scf.yield
  }) : (index) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs at least one tuple element for lowerBound, upperBound and step}}
  scf.parallel () = () to () step () {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected 1 operands}}
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) {
  }
  return
}

// -----

func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @below {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expects the same number of induction variables: 0 as bound and step values: 1}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expects arguments for the induction variable to be of index type}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^body(%i: i32):
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expects body to terminate with 'scf.reduce'}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{expects number of results: 1 to be the same as number of reductions: 0}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @below {{expects number of results: 1 to be the same as number of initial values: 0}}
  %r = "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^body(%i: index):
    scf.reduce(%x : f32) {
    ^body(%p: f32, %q: f32):
      scf.reduce.return %p : f32
    }
  }) : (index, index, index) -> f32
  return
}

// -----

func.func @f(%n: index, %a: i32, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    // expected-error @below {{expects type of 0-th reduction operand: 'f32' to be the same as the 0-th result type: 'i32'}}
    scf.reduce(%x : f32) {
    ^body(%p: f32, %q: f32):
      scf.reduce.return %p : f32
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-error @below {{expects number of reduction regions: 0 to be the same as number of reduction operands: 1}}
    scf.reduce(%x : f32)
  }
  return
}

// -----

func.func @f(%n: index, %a: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a) -> i32 {
    // expected-error @below {{expected two block arguments with type 'i32' in the 0-th reduction region}}
    scf.reduce(%a : i32) {
    ^body(%p: f32, %q: f32):
      scf.reduce.return %p : f32
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{reduction bodies must be terminated with an 'scf.reduce.return' op}}
    scf.reduce(%x : f32) {
    ^body(%p: f32, %q: f32):
      ub.unreachable
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32, %a: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^body(%p: f32, %q: f32):
      // expected-error @below {{must have type 'f32' (the type of the reduction inputs)}}
      scf.reduce.return %a : i32
    }
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected 1 upper bound values, got 2}}
  scf.forall (%i) in (4, 4) {
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{mapping attribute size must match op rank}}
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  return
}

// -----

func.func @f() {
  // expected-error @below {{attribute 'mapping' failed to satisfy constraint: Device Mapping array attribute}}
  scf.forall (%i) in (4) {
  } {mapping = [1]}
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    // expected-error @below {{expected only ParallelCombiningOpInterface ops}}
    scf.forall.in_parallel {
      %0 = arith.addi %i, %i : index
    }
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{produces 1 results, but has only 0 outputs}}
  %r = "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: index):
    scf.forall.in_parallel {}
  }) : () -> tensor<2xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{region expects 1 arguments}}
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: index, %j: index):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{expects 0-th block argument to be an index}}
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: i32):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected 0 dynamic upper bound values}}
  "scf.forall"(%n) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: index):
    scf.forall.in_parallel {}
  }) : (index) -> ()
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{type mismatch between 0-th output and corresponding block argument}}
  %r = "scf.forall"(%t) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: index, %o: f32):
    scf.forall.in_parallel {}
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @below {{expected type of operand #0 ('tensor<2xf32>') to match type of corresponding result ('tensor<?xf32>')}}
  %r = "scf.forall"(%t) <{operandSegmentSizes = array<i32: 0, 0, 0, 1>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({
  ^body(%i: index, %o: tensor<2xf32>):
    scf.forall.in_parallel {}
  }) : (tensor<2xf32>) -> tensor<?xf32>
  return
}
