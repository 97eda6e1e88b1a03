module {
  func.func @branches(%arg0: i1, %arg1: i32) {
    cf.assert %arg0, "must \22hold\22" {note}
    cf.cond_br %arg0 weights([3, 1]), ^bb1(%arg1, %arg0 : i32, i1), ^bb2
  ^bb1(%0: i32, %1: i1):  // pred: ^bb0
    cf.cond_br %1, ^bb2, ^bb3(%0 : i32) {note}
  ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb3
    cf.br ^bb3(%arg1 : i32) {note}
  ^bb3(%2: i32):  // 2 preds: ^bb1, ^bb2
    cf.br ^bb2
  }
  func.func @switches(%arg0: i32, %arg1: i8) {
    cf.switch %arg0 : i32, [
      default: ^bb1(%arg1 : i8),
      4: ^bb2,
      4294967295: ^bb3(%arg0, %arg1 : i32, i8),
      7: ^bb1(%arg1 : i8)
    ] {note}
  ^bb1(%0: i8):  // 2 preds: ^bb0, ^bb0
    cf.switch %0 : i8, [
      default: ^bb2]
  ^bb2:  // 4 preds: ^bb0, ^bb1, ^bb2, ^bb2
    cf.switch %arg1 : i8, [
      default: ^bb2,
      200: ^bb2
    ]
  ^bb3(%1: i32, %2: i8):  // pred: ^bb0
    return
  }
}
