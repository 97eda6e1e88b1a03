module {
  func.func @f() {
    %0 = ub.poison : i32
    %1 = ub.poison {note} : vector<2xf32>
    ub.unreachable {note}
  }
}
