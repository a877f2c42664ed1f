sources = files('batch_cutter.cpp', 'part_collector.cpp', 'restate.cpp', 'choice.cpp', 'part.cpp')
