flatc = find_program('flatc')
etdump_schema_header = custom_target('etdump_schema', input: 'etdump.fbs',
  output: 'etdump_generated.h', command: [flatc, '--cpp', '--scoped-enums', '--no-warnings',
    '-o', '@OUTDIR@', '@INPUT@'])
etdump_schema_dep = declare_dependency(sources: etdump_schema_header,
  include_directories: include_directories('.', is_system: true),
  dependencies: dependency('flatbuffers').partial_dependency(compile_args: true, includes: true))
host_libraries += etdump_schema_dep

generated_headers += custom_target('pte_schema', input: 'pte.fbs', output: 'pte_generated.h',
  command: [flatc, '--cpp', '--scoped-enums', '--no-warnings', '-o', '@OUTDIR@', '@INPUT@'])
