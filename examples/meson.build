subdir('boards')
subdir('two_cores')
