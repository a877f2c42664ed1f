doctest_dep = declare_dependency(
  dependencies: dependency('doctest'),
  link_with: static_library('doctest_main', 'main.cpp', dependencies: dependency('doctest'),
    override_options: 'optimization=0'))

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']

foreach source : run_command('find', '.', '-path', './device/*_test.cpp', check: true).stdout().split()
  name = source.split('/')[-1].split('.')[0]
  test(name, executable(name, source, dependencies: [flatring_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers, override_options: 'optimization=0'),
    suite: 'unit', timeout: 300)
endforeach

foreach source : run_command('find', '.', '-path', './host/*_test.cpp', check: true).stdout().split()
  name = source.split('/')[-1].split('.')[0]
  test(name, executable(name, source, dependencies: [host_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers,
    override_options: host_options + ['optimization=0']), suite: 'unit', timeout: 300)
endforeach
