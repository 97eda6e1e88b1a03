func.func @constants(%a: i32) {
  %0 = index.constant 3
  %1 = index.constant -3
  %2 = index.constant 3
  %3 = index.bool.constant true
  %4 = index.bool.constant false
  %5 = index.casts %a : i32 to index
  %6 = index.castu %5 : index to i64
  %7 = index.cmp slt(%0, %1)
  %8 = index.divs %0, %5
  %9 = index.sizeof
  return
}
