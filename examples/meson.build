subdir('boards')
