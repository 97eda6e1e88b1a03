shard.grid @grid(shape = 2x?x4)
shard.grid @open(shape = ?)
func.func @exchange(%t: tensor<4x8xf32>, %i: index) {
  %s = shard.sharding @grid split_axes = [[0], [], [1, 2]] halo_sizes = [1, 1, 1, 2] : !shard.sharding
  %0 = shard.shard %t to %s annotate_for_users : tensor<4x8xf32>
  %1 = shard.all_gather %t on @grid grid_axes = [0] gather_axis = 1 : tensor<4x8xf32> -> tensor<4x16xf32>
  %2 = shard.all_reduce %t on @grid reduction = max : tensor<4x8xf32> -> tensor<4x8xf32>
  %3 = shard.all_slice %t on @grid grid_axes = [0] slice_axis = 0 : tensor<4x8xf32> -> tensor<2x8xf32>
  %4 = shard.all_to_all %t on @grid split_axis = 0 concat_axis = 0 : tensor<4x8xf32> -> tensor<4x8xf32>
  %5 = shard.broadcast %t on @grid grid_axes = [0] root = [%i] : (tensor<4x8xf32>, index) -> tensor<4x8xf32>
  %6 = shard.gather %t on @grid gather_axis = 0 root = [] : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %7 = shard.recv %t on @grid : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %8 = shard.reduce %t on @grid root = [] : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %9 = shard.reduce_scatter %t on @grid scatter_axis = 0 : tensor<4x8xf32> -> tensor<4x8xf32>
  %10 = shard.scatter %t on @grid scatter_axis = 0 root = [] : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %11 = shard.send %t on @grid destination = [] : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %12 = shard.shift %t on @grid grid_axes = [0] shift_axis = 0 offset = -1 rotate : tensor<4x8xf32> -> tensor<4x8xf32>
  %13:3 = shard.grid_shape @grid : index, index, index
  %14:3 = shard.process_multi_index on @grid : index, index, index
  %15 = shard.process_linear_index on @grid : index
  %16:2 = shard.neighbors_linear_indices on @grid[%i, %i, %i] split_axes = [0] : index, index
  %17:2 = shard.shard_shape dims = [4, %i] sharding = %s device = [%i] : index, index
  return
}
