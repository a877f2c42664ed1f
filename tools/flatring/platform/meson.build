sources = files(
  'capture_file.cpp',
  'files.cpp',
  'link.cpp',
  'memory.cpp',
  'output_folder.cpp',
  'process.cpp',
)

compiler.has_header('asio/version.hpp', required: true)
libraries = [dependency('threads')]
