doctest_dep = declare_dependency(
  dependencies: dependency('doctest'),
  link_with: static_library('doctest_main', 'main.cpp', dependencies: dependency('doctest'),
    override_options: 'optimization=0'))

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']

# Some faults show only in optimised code, and others only to the sanitizers, where no access is
# optimised away. tools/check has a build of each sort: GCC's is optimised, and Clang's is not.
is_optimised = get_option('optimization') not in ['plain', '0']
unit_level = is_optimised ? 'optimization=2' : 'optimization=0'
unit_flags = is_optimised ? [] : sanitizers

foreach name : ['ports_test']
  test(name, executable(name, 'device' / name + '.cpp', dependencies: [flatring_dep, doctest_dep],
    cpp_args: unit_flags, link_args: unit_flags, override_options: unit_level),
    suite: 'unit', timeout: 300)
endforeach

foreach name : [
  'checksum_test', 'packed_stream_test',
  'clock_doubts_test',
  'diff_trials_test',
  'etdump_writer_test', 'library_test', 'recorded_time_test', 'refusal_test', 'ring_model_test',
  'lifetime_test', 'paused_clock_test',
  'random_schedule_test', 'scheduling_test',
  'statistics_test',
  'stream_damage_test',
]
  test(name, executable(name, 'host' / name + '.cpp', dependencies: [host_dep, doctest_dep],
    cpp_args: unit_flags, link_args: unit_flags,
    override_options: host_options + [unit_level]), suite: 'unit', timeout: 300)
endforeach
