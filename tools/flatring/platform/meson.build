sources = files(
  'files.cpp',
  'link.cpp',
  'memory.cpp',
)
