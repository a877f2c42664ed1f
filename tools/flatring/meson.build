host_options = ['cpp_std=c++20']
host_libraries = [
  flatring_dep,
  dependency('fmt'),
  dependency('RapidJSON', include_type: 'system'),
  dependency('sqlite3'),
  dependency('zlib'),
]
compiler = meson.get_compiler('cpp')
compiler.has_header('protozero/pbf_writer.hpp', required: true)
if compiler.get_id() == 'gcc' and compiler.version().startswith('12.')
  # It sees overlapping copies in "text" + std::string (GCC bug 105329).
  host_libraries += declare_dependency(compile_args: '-Wno-restrict')
endif

host_sources = files(run_command('find', '.', '-name', '*.cpp', '!', '-name', 'main.cpp',
  check: true).stdout().split())
subdir('schemas')
subdir('write/report')

host_library = static_library('flatring_host', host_sources,
  dependencies: host_libraries, override_options: host_options)
host_dep = declare_dependency(link_with: host_library, dependencies: host_libraries,
  include_directories: include_directories('.'))

flatring_command = executable('flatring', 'main.cpp',
  cpp_args: '-DFLATRING_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [host_dep, dependency('CLI11')], override_options: host_options, install: true)
