async.func private @outside(f32) -> !async.token
async.func @pair(%a: f32) -> (!async.token, !async.value<f32>) attributes {note} { %0 = async.call @outside(%a) : (f32) -> !async.token  return %a : f32 }
func.func @regions(%a: f32, %n: index) {
  %t = async.execute { async.yield }
  %u, %v = async.execute [%t] -> !async.value<f32> { async.yield %a : f32 }
  %w, %x:2 = async.execute [%t, %u] (%v as %b: !async.value<f32>) -> (!async.value<f32>, !async.value<index>) attributes {note} { async.yield %b, %n : f32, index }
  async.await %w : !async.token
  %y = async.await %x#1 : !async.value<index>
  %g = async.create_group %n : !async.group
  %r = async.add_to_group %t, %g : !async.token
  async.await_all %g
  %s = async.runtime.create : !async.value<f32>
  async.runtime.store %a, %s : !async.value<f32>
  %l = async.runtime.load %s : !async.value<f32>
  %k = async.runtime.num_worker_threads : index
  return
}
