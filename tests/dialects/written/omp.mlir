omp.private {type = private} @own : i32
omp.declare_reduction @sum : f32 init { ^bb0(%a: f32): omp.yield(%a : f32) } combiner { ^bb0(%a: f32, %b: f32): omp.yield(%a : f32) }
omp.critical.declare @lock hint(speculative, contended)
func.func private @copy(!llvm.ptr, !llvm.ptr)
func.func @loops(%n: index, %i: i32, %c: i1, %p: !llvm.ptr, %q: !llvm.ptr) {
  omp.parallel { omp.terminator }
  omp.parallel proc_bind(close) if(%c) num_threads(%i : i32) allocate(%i : i32 -> %p : !llvm.ptr, %n : index -> %q : !llvm.ptr) private(@own %p -> %mine : !llvm.ptr) private_barrier {
    omp.wsloop nowait schedule(dynamic = %i : i32, monotonic, simd) order(reproducible:concurrent) reduction(mod: task, byref @sum %p -> %a, @sum %q -> %b : !llvm.ptr, !llvm.ptr) {
      omp.loop_nest (%x, %y) : index = (%n, %n) to (%n, %n) inclusive step (%n, %n) collapse(2) tiles(2, 4) { omp.yield }
    }
    omp.wsloop schedule(static, simd) linear(%p = %i : !llvm.ptr) { omp.loop_nest (%x) : i32 = (%i) to (%i) step (%i) { omp.yield } } {linear_var_types = [i32]}
    omp.wsloop schedule(guided, nonmonotonic) { omp.loop_nest (%x) : i32 = (%i) to (%i) step (%i) collapse(1) { omp.yield } }
    omp.single copyprivate(%p -> @copy : !llvm.ptr) { omp.terminator }
    omp.cancel cancellation_construct_type(parallel) if(%c)
    omp.terminator
  } {note}
  omp.simd aligned(%p : !llvm.ptr -> 32 : i64) order(concurrent) simdlen(4) { omp.loop_nest (%x) : i32 = (%i) to (%i) step (%i) { omp.yield } }
  return
}
func.func @tasks(%i: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  omp.taskgroup task_reduction(@sum %p -> %a : !llvm.ptr) {
    omp.task depend(taskdependin -> %p : !llvm.ptr, taskdependout -> %q : !llvm.ptr) untied in_reduction(@sum %a -> %b : !llvm.ptr) private(@own %q -> %c : !llvm.ptr) { omp.terminator }
    omp.terminator
  }
  omp.taskloop grainsize(strict, %i : i32) { omp.loop_nest (%x) : i32 = (%i) to (%i) step (%i) { omp.yield } }
  omp.taskloop num_tasks(%i : i32) { omp.loop_nest (%x) : i32 = (%i) to (%i) step (%i) { omp.yield } }
  omp.taskwait
  omp.atomic.read %p = %q memory_order(acquire) hint(uncontended) : !llvm.ptr, !llvm.ptr, i32
  return
}
