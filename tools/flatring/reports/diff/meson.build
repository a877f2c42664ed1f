sources = files(
  'diff.cpp',
  'noise.cpp',
  'output.cpp',
  'time_samples.cpp',
)
