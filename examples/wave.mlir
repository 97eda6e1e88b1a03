!audio = !wave.signal<f32 at 48000>

wave.func private @squared(%in: !audio) -> !audio {
  %out = wave.map %in : !audio {
  ^bb0(%sample: f32):
    %square = arith.mulf %sample, %sample : f32
    wave.yield %square : f32
  }
  wave.return %out : !audio
}

wave.func @main(%in: !audio) {
  %back = wave.mirror %in in time : !audio
  %forth = wave.mirror %back in time : !audio
  %flipped = wave.mirror %forth in level : !audio
  %out = wave.call @squared(%flipped) : (!audio) -> !audio
  wave.play %out : !audio
  wave.return
}
