!op = !transform.any_op
!p = !transform.param<i64>
module attributes {transform.with_named_sequence} {
transform.named_sequence private @outside(!op {transform.readonly}) -> !op
transform.named_sequence @matcher(%root: !op {transform.readonly}) -> !op {
  %m = transform.match.structured failures(propagate) %root : (!op) -> !op {
  ^bb0(%s: !op):
    %r = transform.match.structured.rank %s : (!op) -> !p
    transform.match.structured.dim %s[all] {parallel} : !op
    %d = transform.match.structured.dim %s[except(-1, 0)] : (!op) -> !p
    transform.match.structured.input %s[0, 1] {permutation} : !op
    %i = transform.match.structured.init %s[0] : (!op) -> !transform.any_value
    transform.match.structured.yield %s : !op
  }
  transform.match.structured %root : !op { ^bb0(%s: !op): transform.match.structured.yield }
  transform.yield %m : !op
}
transform.named_sequence @action(%root: !op {transform.readonly}) { transform.print %root {name = "here"} : !op  transform.yield }
transform.named_sequence @second(%root: !op {transform.readonly}) -> !op { transform.yield %root : !op }
transform.named_sequence @calls(%root: !op {transform.consumed}) {
  %0 = transform.include @matcher failures(suppress) (%root) : (!op) -> !op
  %1 = transform.collect_matching @matcher in %root : (!op) -> !op
  %v = transform.get_operand %0[except(1)] : (!op) -> !transform.any_value
  %w = transform.get_result %0[all] : (!op) -> !transform.any_value
  %2 = transform.foreach_match restrict_root in %root @matcher -> @action, @second -> @action : (!op) -> !op
  %3, %4, %5 = transform.foreach_match in %2 @matcher -> @pair {note} : (!op) -> (!op, !op, !op)
  %6 = transform.foreach %3 : !op -> !op { ^bb0(%e: !op): transform.yield %e : !op }
  %n = transform.param.constant 2 : i64 -> !p
  %7 = transform.apply_registered_pass "cse" to %4 : (!op) -> !op
  %8 = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false, list = [%n, "a", 1], max = %n} to %7 : (!op, !p, !p) -> !op
  transform.apply_patterns to %8 { transform.apply_patterns.canonicalization } {apply_cse} : !op
  transform.tune.alternatives<"a"> selected_region = 1 { transform.yield }, { transform.yield }
  %9 = transform.tune.alternatives<"b"> selected_region = %n : !p -> !op { transform.yield %8 : !op }, { transform.yield %8 : !op }
  transform.yield
}
transform.named_sequence @pair(%root: !op {transform.readonly}) -> (!op, !op) { transform.yield %root, %root : !op, !op }
transform.named_sequence @structured(%root: !op {transform.readonly}) {
  %m = transform.structured.match ops{["linalg.matmul"]} attributes {a} in %root : (!op) -> !op
  %f = transform.structured.match interface{LinalgOp} in %root : (!op) -> !transform.op<"linalg.fill">
  %n = transform.param.constant 2 : i64 -> !p
  %0, %l:2 = transform.structured.tile_using_for %m tile_sizes [%n, 0, [4]] interchange = [1, 0] : (!op, !p) -> (!op, !op, !op)
  %1:2 = transform.structured.tile_using_forall %0 num_threads [2, %n] (mapping = [#gpu.block<x>, #gpu.block<y>]) : (!op, !p) -> (!op, !op)
  %2:2 = transform.structured.tile_using_forall %1#0 tile_sizes *(%n) : (!op, !p) -> (!op, !op)
  %3:3 = transform.structured.multitile_sizes %2#0 {dimension = 0, target_size = 3} : (!op) -> !p
  %4:2 = transform.structured.continuous_tile_sizes %2#0 {dimension = 0, target_size = 3} : (!op) -> !p
  %5 = transform.structured.split %2#0 after 4 {dimension = 0} : !op
  %6 = transform.structured.split %5 after %n {dimension = 1, multiway} : !op, !p
  %7:3 = transform.structured.pad %6 pad_to_multiple_of [2] {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
  %8:3 = transform.structured.pad %7#0 {copy_back_op = "none"} : (!op) -> (!op, !op, !op)
  %9 = transform.structured.generalize %8#0 : (!op) -> !op
  %10 = transform.structured.interchange %9 iterator_interchange = [1, 0] : (!op) -> !op
  %11 = transform.structured.pack %10 packed_sizes = [2, %m] : (!op, !op) -> !op
  %12:2 = transform.structured.fuse %11 tile_sizes [2] interchange [0] : (!op) -> (!op, !op)
  %13 = transform.structured.promote %12#0 {operands_to_promote = [0], use_alloca} : (!op) -> !op
  transform.structured.vectorize %13 vector_sizes [[4], %n] : !op, !p
  transform.yield
}
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.sequence %root : !op -> !op failures(suppress) attributes {note} { ^bb0(%a: !op): yield %a : !op }
  transform.sequence %root, %0 : (!op, !op) failures(propagate) { ^bb0(%a: !op, %b: !op): }
  transform.alternatives %0 : !op { ^bb0(%a: !op): }, { ^bb0(%a: !op): }
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %size = transform.param.constant 2 : i64 -> !p
  %copies:2 = replicate num(%root) %root, %size : !op, !op, !p
}
