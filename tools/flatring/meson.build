host_options = ['cpp_std=c++20']
host_libraries = [
  flatring_dep,
  dependency('fmt', not_found_message: what_to_install),
  dependency('RapidJSON', include_type: 'system', not_found_message: what_to_install),
  dependency('flatbuffers', not_found_message: what_to_install).partial_dependency(
    compile_args: true, includes: true),
  dependency('sqlite3', not_found_message: what_to_install),
  dependency('zlib', not_found_message: what_to_install),
]
compiler = meson.get_compiler('cpp')
assert(compiler.has_header('protozero/pbf_writer.hpp'), what_to_install)
if compiler.get_id() == 'gcc' and compiler.version().startswith('12.')
  # It sees overlapping copies in "text" + std::string (GCC bug 105329), and an overflow in
  # fmt::join that fmt's own check rules out.
  host_libraries += declare_dependency(compile_args: ['-Wno-restrict', '-Wno-stringop-overflow'])
endif
host_includes = include_directories('.')

flatc = [find_program('flatc', required: false), '--cpp', '--scoped-enums', '--no-warnings', '-o',
  '@OUTDIR@', '@INPUT@']
assert(flatc[0].found(), what_to_install)

# Each folder compiles as one file, which is several times quicker. Names in unnamed namespaces must
# therefore differ within a folder.
folder_options = host_options + ['unity=on', 'unity_size=100']

# The meson.build of each folder sets `sources`, and `libraries` if it needs more than the above.
folder_libraries = []
foreach folder : [
  'support', 'platform', 'model', 'time', 'runtimes', 'runtimes/executorch', 'runtimes/tflite',
  'reports/check', 'reports/compare', 'reports/diff', 'reports/events', 'reports/explain',
  'reports/layers', 'reports/part',
  'reports/lifetime', 'reports/live', 'reports/summary',
  'formats', 'formats/csv', 'formats/elf', 'formats/etdump', 'formats/html', 'formats/native',
  'formats/npy', 'formats/perfetto', 'formats/rocpd', 'formats/text',
]
  libraries = []
  subdir(folder)
  folder_libraries += static_library(folder.underscorify(), sources,
    include_directories: host_includes, dependencies: host_libraries + libraries,
    override_options: folder_options, gnu_symbol_visibility: 'hidden')
endforeach

host_dep = declare_dependency(
  link_with: static_library('flatring_host', link_whole: folder_libraries),
  sources: etdump_schema, dependencies: host_libraries, include_directories: host_includes)

subdir('cli')
commands = static_library('cli', sources, dependencies: host_dep, override_options: folder_options)
version_macro = '-DFLATRING_VERSION="@0@"'.format(meson.project_version())
flatring_command = executable('flatring', 'cli/main.cpp', link_with: commands,
  dependencies: [host_dep, dependency('CLI11', not_found_message: what_to_install)],
  cpp_args: version_macro, override_options: host_options, install: true)
