sources = files(
  'judgement.cpp',
  'metrics.cpp',
  'output.cpp',
  'pairs.cpp',
)
