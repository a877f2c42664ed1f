sources = files('comparison.cpp', 'judgement.cpp', 'metrics.cpp', 'modules.cpp',
  'output.cpp', 'pairs.cpp')
