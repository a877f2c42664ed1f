# A project of its own, so that only the parsers and the analysis are built with the sanitizers.
# `run` sets it up.
project('flatring_fuzz', 'cpp', meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'werror=true', 'optimization=1',
    'debug=false', 'b_sanitize=address,undefined', 'b_lundef=false'])

add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all',
  '-fsanitize-ignorelist=' + meson.current_source_dir() / 'ignored.txt',
  '-gline-tables-only', '-D_GLIBCXX_ASSERTIONS', language: 'cpp')

host = '../../tools/flatring'
schemas = generator(find_program('flatc'), output: '@BASENAME@_generated.h',
  arguments: ['--cpp', '--scoped-enums', '--no-warnings', '-o', '@BUILD_DIR@', '@INPUT@'])

includes = include_directories(host, '../../include')
libraries = [dependency('fmt'), dependency('RapidJSON', include_type: 'system'), dependency('zlib'),
  dependency('sqlite3')]
generated = schemas.process(host / 'schemas/etdump.fbs', host / 'schemas/pte.fbs')
parsers = [static_library('search', host / 'commands/search.cpp', host / 'commands/search_bytes.cpp',
  include_directories: includes, dependencies: libraries)]
foreach layer : ['analysis', 'capture', 'read', 'schemas', 'support', 'system', 'trace']
  sources = run_command('find', host / layer, '-name', '*.cpp', check: true).stdout().split()
  parsers += static_library(layer, sources, generated, include_directories: includes,
    dependencies: libraries, override_options: ['unity=on', 'unity_size=100'])
endforeach

foreach name : ['text', 'etdump', 'image', 'stream', 'side_files', 'database']
  executable(name, name + '_fuzzer.cpp', link_with: parsers, link_args: '-fsanitize=fuzzer',
    include_directories: includes, dependencies: libraries)
endforeach
