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

layers = {
  'support': [
    'sqlite', 'sqlite_rows', 'table', 'text', 'units',
  ],
  'system': [
    'console', 'files', 'link', 'memory',
  ],
  'trace': [
    'clock_map', 'elements', 'health', 'kernels', 'lanes', 'logged_tensors', 'nesting', 'packing',
    'timeline', 'trace', 'whereabouts',
  ],
  'schemas': [
    'rocpd_tables', 'rocpd_views',
  ],
  'capture': [
    'array', 'base64', 'dump', 'lines', 'listing', 'listing_reader', 'row', 'text_form',
  ],
  'read': [
    'elf', 'etdump', 'etdump_input', 'etdump_pages', 'etdump_supplement', 'etdump_wraps', 'frames',
    'image', 'npy', 'npy_folder', 'pte', 'pte_program', 'record_events', 'record_lookup',
    'record_names', 'records', 'rocpd', 'rocpd_catalog', 'rocpd_foreign', 'rocpd_own', 'stream',
    'stream_search', 'stream_tally',
  ],
  'analysis': [
    'breakdown', 'counters', 'diff', 'findings', 'memory', 'noise', 'runs', 'series', 'shards',
    'span_rows', 'summary', 'tensor_metrics', 'tensor_pairs', 'tensor_rows', 'tensor_statistics',
    'tensor_verdict', 'time_samples',
  ],
  'write': [
    'comparison', 'csv', 'diff_report', 'etdump', 'etdump_tables', 'event_list', 'html',
    'html_timeline', 'inspector_values', 'npy', 'perfetto', 'perfetto_packets', 'properties',
    'rocpd', 'rocpd_catalog', 'rocpd_events', 'rocpd_extdata', 'summary_json', 'summary_text',
  ],
  'commands': [
    'compare', 'diff', 'events', 'export', 'export_csv', 'export_etdump', 'export_html',
    'export_npy', 'export_perfetto', 'export_rocpd', 'listen', 'load', 'pick', 'query', 'search',
    'search_bytes', 'summary',
  ],
}

generated_headers = []
subdir('schemas')
subdir('write/report')

# A release build compiles each layer as one file, which is several times quicker. Names in unnamed
# namespaces must therefore differ within a folder.
layer_options = host_options
if get_option('buildtype') == 'release'
  layer_options += ['unity=on', 'unity_size=100']
endif

layer_libraries = []
foreach layer, names : layers
  sources = []
  foreach name : names
    sources += layer / name + '.cpp'
  endforeach
  layer_libraries += static_library('flatring_' + layer, sources, generated_headers,
    dependencies: host_libraries, override_options: layer_options, gnu_symbol_visibility: 'hidden')
endforeach
host_dep = declare_dependency(link_with: layer_libraries, dependencies: host_libraries,
  include_directories: include_directories('.'))

flatring_command = executable('flatring', 'main.cpp',
  cpp_args: '-DFLATRING_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [host_dep, dependency('CLI11')], override_options: host_options, install: true)
