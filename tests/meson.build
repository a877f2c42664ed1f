if not meson.is_cross_build()
  if not dependency('doctest', required: get_option('tests')).found()
    subdir_done()
  endif
  subdir('unit')
  subdir('cli')
  subdir('benchmarks/host')
endif
subdir('target')

if meson.is_cross_build()
  subdir_done()
endif

# The Python on PATH may be pyenv's or Conda's, without the system's pytest and NumPy.
python = disabler()
foreach candidate : ['/usr/bin/python3', 'python3']
  program = find_program(candidate, required: false)
  if program.found() and run_command(program, '-c', 'import numpy, pytest', check: false).returncode() == 0
    python = program
    break
  endif
endforeach
if is_disabler(python)
  warning('No Python has pytest and NumPy, so `meson test` will run only the unit tests.')
endif

foreach suite : ['release', 'cli', 'target']
  test(suite, python, args: ['-m', 'pytest', '-q', meson.current_source_dir() / suite],
    env: {'FLATRING_BUILD': meson.project_build_root()},
    depends: [flatring_command, scenarios], suite: suite, timeout: 1800)
endforeach
