# The programs that the host benchmarks run.
executable('record_workload', 'record_workload.cpp', dependencies: flatring_dep,
  build_by_default: false)
executable('row_inserts', 'row_inserts.cpp', dependencies: host_dep,
  override_options: host_options, build_by_default: false)
executable('long_stream', 'long_stream.cpp', dependencies: flatring_dep, build_by_default: false)
