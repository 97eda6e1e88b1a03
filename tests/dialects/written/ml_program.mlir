ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global public @table(#ml_program.extern : tensor<4xf32>) : tensor<?xf32> {note}
ml_program.global nested mutable @unset : i32
ml_program.func private @outside(i32) -> i32
ml_program.func @eager(%a: i32 {acme.note}) -> tensor<?xf32> {
  %0 = ml_program.global_load @seed : tensor<i64>
  %1 = ml_program.global_load_const @table : tensor<?xf32>
  %2 = ml_program.global_load @seed : tensor<i64>
  ml_program.global_store @unset = %a : i32
  ml_program.return %1 : tensor<?xf32>
}
ml_program.subgraph @graph() -> i32 {
  %t = ml_program.token
  %0, %u = ml_program.global_load_graph @unset ordering(() -> !ml_program.token) : i32
  %v = ml_program.global_store_graph @unset = %0 ordering(%t, %u -> !ml_program.token) : i32
  ml_program.output %0 : i32
}
module { func.func @inner() { %0 = ml_program.global_load @unset : i32  return } }
ml_program.global public @as_in_the_manual(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
