sources = files(
  'diff.cpp',
  'lifetimes.cpp',
  'noise.cpp',
  'output.cpp',
  'pairing.cpp',
  'rows.cpp',
  'time_samples.cpp',
)

assert(compiler.has_header('boost/math/distributions/students_t.hpp'), what_to_install)
