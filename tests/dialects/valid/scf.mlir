module {
  func.func @for(%arg0: index, %arg1: f32, %arg2: i16) {
    scf.for %arg3 = %arg0 to %arg0 step %arg0 {
    } {note}
    %0:2 = scf.for unsigned %arg3 = %arg2 to %arg2 step %arg2 iter_args(%arg4 = %arg1, %arg5 = %arg0) -> (f32, index)  : i16 {
      scf.yield %arg4, %arg5 : f32, index
    }
    scf.for %arg3 = %arg2 to %arg2 step %arg2  : i16 {
    }
    return
  }
  func.func @if(%arg0: i1, %arg1: f32) {
    scf.if %arg0 {
    }
    scf.if %arg0 {
    } else {
    } {note}
    %0 = scf.if %arg0 -> (f32) {
      scf.yield %arg1 : f32
    } else {
      scf.yield {note} %arg1 : f32
    }
    return
  }
  func.func @while(%arg0: i1, %arg1: index, %arg2: f32) {
    %0 = scf.while (%arg3 = %arg1) : (index) -> f32 {
      func.call @while(%arg0, %arg1, %arg2) : (i1, index, f32) -> ()
      scf.condition(%arg0) {note} %arg2 : f32
    } do {
    ^bb0(%arg3: f32):
      scf.yield %arg1 : index
    } attributes {note}
    %false = arith.constant false
    scf.while : () -> () {
      scf.condition(%false)
    } do {
      scf.yield
    }
    return
  }
  func.func @execute_region(%arg0: index, %arg1: f32) {
    scf.execute_region {
      scf.yield
    } {note}
    %0 = scf.execute_region -> f32 no_inline {
      cf.br ^bb1
    ^bb1:  // pred: ^bb0
      scf.yield %arg1 : f32
    }
    %1:2 = scf.execute_region -> (f32, index) {
      scf.yield %arg1, %arg0 : f32, index
    }
    return
  }
  func.func @index_switch(%arg0: index, %arg1: f32) {
    scf.index_switch %arg0 {note} 
    case -2 {
      scf.yield
    }
    default {
    }
    %0 = scf.index_switch %arg0 -> f32 
    case 1 {
      scf.yield %arg1 : f32
    }
    case 5 {
      scf.yield %arg1 : f32
    }
    default {
      scf.yield %arg1 : f32
    }
    scf.index_switch %arg0 
    default {
    }
    return
  }
  func.func @parallel(%arg0: index, %arg1: f32) {
    scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
      scf.reduce 
    } {note}
    %0:2 = scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) init (%arg1, %arg0) -> (f32, index) {
      scf.reduce(%arg1, %arg2 : f32, index) {
      ^bb0(%arg3: f32, %arg4: f32):
        scf.reduce.return %arg3 : f32
      }, {
      ^bb0(%arg3: index, %arg4: index):
        scf.reduce.return %arg4 {note} : index
      } {note}
    }
    return
  }
  func.func @forall(%arg0: index, %arg1: tensor<4xf32>) {
    scf.forall (%arg2, %arg3) in (%arg0, 4) {
    } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
    %0 = scf.forall (%arg2, %arg3) = (1, %arg0) to (8, %arg0) step (%arg0, 2) shared_outs(%arg4 = %arg1) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
      } {note}
    }
    return
  }
}
