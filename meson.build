project('flatring',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++17', 'warning_level=3', 'buildtype=release'])

# The message for whatever the build cannot find.
packages = []
foreach line : import('fs').read('tools/packages/build.txt').strip().split('\n')
  packages += line.startswith('#') ? [] : line
endforeach
packages += get_option('python') ? 'python3-dev' : []
what_to_install = 'A package that flatring needs is missing. On Debian or Ubuntu, run\n  ' + \
  'sudo apt-get install @0@\nElsewhere, install their equivalents.'.format(' '.join(packages))

assert(add_languages('cpp', native: false, required: false), what_to_install)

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

is_for_desktop = not meson.is_cross_build() or host_machine.system() in ['windows', 'darwin']
has_command = get_option('command') and is_for_desktop
if has_command
  subdir('tools/flatring')
endif
if get_option('python')
  assert(has_command, 'The Python package needs -Dcommand=true')
  subdir('tools/python')
endif
if get_option('fuzzers')
  subdir('tests/fuzz')
endif
if get_option('tests').allowed() and (has_command or meson.is_cross_build())
  subdir('examples')
  subdir('tests')
endif
