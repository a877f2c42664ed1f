# Each program in scenarios/ records with the device library and writes captures for the tests.
foreach source : run_command('find', '.', '-path', './scenarios/*.cpp', check: true).stdout().split()
  executable(source.split('/')[-1].split('.')[0], source, dependencies: flatring_dep,
    override_options: 'optimization=0')
endforeach
