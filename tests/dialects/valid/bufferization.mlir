module {
  func.func @all(%arg0: index, %arg1: memref<?xf32>, %arg2: i1) -> (tensor<?xf32>, i1, memref<?xf32, strided<[?]>>) {
    %0 = bufferization.alloc_tensor(%arg0) {memory_space = 1 : i64} : tensor<?xf32>
    %1 = bufferization.alloc_tensor() copy(%0) size_hint=%arg0 : tensor<?xf32>
    %2 = bufferization.clone %arg1 : memref<?xf32> to memref<?xf32>
    %3 = bufferization.to_tensor %2 restrict writable : memref<?xf32> to tensor<?xf32>
    %4 = bufferization.materialize_in_destination %3 in %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    bufferization.materialize_in_destination %3 in restrict writable %arg1 : (tensor<?xf32>, memref<?xf32>) -> ()
    %5 = bufferization.to_buffer %4 read_only : tensor<?xf32> to memref<?xf32, strided<[?]>>
    %6 = bufferization.dealloc (%2 : memref<?xf32>) if (%arg2) retain (%arg1 : memref<?xf32>)
    bufferization.dealloc
    bufferization.dealloc_tensor %0 : tensor<?xf32>
    return %4, %6, %5 : tensor<?xf32>, i1, memref<?xf32, strided<[?]>>
  }
}
