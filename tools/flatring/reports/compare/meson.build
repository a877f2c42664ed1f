sources = files('comparison.cpp', 'judgement.cpp', 'metrics.cpp', 'output.cpp', 'pairs.cpp')
