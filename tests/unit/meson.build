doctest_dep = declare_dependency(
  dependencies: dependency('doctest'),
  link_with: static_library('doctest_main', 'main.cpp', dependencies: dependency('doctest'),
    override_options: 'optimization=0'))

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']

foreach name : ['ports_test']
  test(name, executable(name, 'device' / name + '.cpp', dependencies: [flatring_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers, override_options: 'optimization=0'),
    suite: 'unit', timeout: 300)
endforeach

foreach name : [
  'etdump_writer_test', 'library_test', 'recorded_time_test', 'refusal_test', 'ring_model_test',
  'stream_damage_test',
]
  test(name, executable(name, 'host' / name + '.cpp', dependencies: [host_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers,
    override_options: host_options + ['optimization=0']), suite: 'unit', timeout: 300)
endforeach
