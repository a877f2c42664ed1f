project('flatring', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++17', 'warning_level=3', 'buildtype=release'])

flatring_dep = declare_dependency(include_directories: include_directories('include'))
meson.override_dependency('flatring', flatring_dep)

if meson.is_subproject()
  subdir_done()
endif

install_subdir('include/flatring', install_dir: get_option('includedir'))

import('pkgconfig').generate(
  name: 'flatring',
  description: 'Allocation-free tracing for microcontrollers and DSPs (C++17, header-only)',
  install_dir: get_option('datadir') / 'pkgconfig')
subdir('tools/cmake')

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all',
    '-fsanitize-ignorelist=' + meson.current_source_dir() / 'tests/fuzz/ignored.txt',
    '-D_GLIBCXX_ASSERTIONS', language: 'cpp')
endif

has_command = get_option('command') and not meson.is_cross_build()
if has_command
  subdir('tools/flatring')
endif
if get_option('fuzzers')
  subdir('tests/fuzz')
endif
if get_option('tests').allowed() and (has_command or meson.is_cross_build())
  subdir('examples')
  subdir('tests')
endif
