sources = files(
  'files.cpp',
  'link.cpp',
  'memory.cpp',
)

compiler.has_header('asio/version.hpp', required: true)
libraries = [dependency('threads')]
