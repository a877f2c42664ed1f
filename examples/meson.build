subdir('boards')
subdir('two_cores')
subdir('crash')
subdir('streaming')
