sources = files('batch_cutter.cpp', 'restate.cpp', 'choice.cpp', 'part.cpp')
