func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

func.func @distance(%a: i32, %b: i32) -> i32 {
  %one = arith.constant 1 : i32
  %d0 = arith.subi %a, %b : i32
  %d1 = arith.subi %a, %b : i32
  %both = arith.andi %d0, %d1 : i32
  %scaled = arith.muli %both, %one : i32
  %0 = call @square(%scaled) : (i32) -> i32
  return %0 : i32
}
