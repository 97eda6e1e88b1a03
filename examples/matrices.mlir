// A program in the language of docs/tutorial.md.
!m = tensor<?x?xf64>
!square = tensor<2x2xf64>

// It takes matrices of any shape, so it is inlined.
func.func private @gram(%a: !m) -> !m {
  %t = tiny.transpose %a : (!m) -> !m
  %g = tiny.matmul %a, %t : (!m, !m) -> !m
  return %g : !m
}

// Its shapes are known, so it can stay a function.
func.func private @square_and_add(%a: !square) -> !square attributes {no_inline} {
  %s = tiny.mul %a, %a : (!square, !square) -> !m
  %r = tiny.add %s, %a : (!m, !square) -> !square
  return %r : !square
}

func.func @main() {
  %a = tiny.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf64> -> !m
  %g = call @gram(%a) : (!m) -> !m
  tiny.print %g : (!m) -> ()
  %h = tiny.add %g, %g : (!m, !m) -> !square
  %r = call @square_and_add(%h) : (!square) -> !square
  tiny.print %r : (!square) -> ()
  return
}
