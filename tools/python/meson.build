# The Python package: the module, with the command and the headers beside it. pip builds it.
interpreter = import('python').find_installation(pure: false)
pybind11 = run_command(interpreter, '-c', 'import pybind11; print(pybind11.get_include())',
  check: false)
assert(pybind11.returncode() == 0, 'pybind11 is missing. Install it: pip install pybind11')
python_headers = interpreter.dependency(required: false, include_type: 'system')
assert(python_headers.found() and compiler.has_header('Python.h', dependencies: python_headers),
  what_to_install)

# The work is done in the host library, so this file need not be optimised, which is slow.
interpreter.extension_module('_host', 'host.cpp', subdir: 'flatring', install: true,
  install_tag: 'python-runtime',
  cpp_args: ['-isystem', pybind11.stdout().strip(), version_macro], link_with: commands,
  dependencies: [host_dep, python_headers], override_options: host_options + ['optimization=1'])

interpreter.install_sources('flatring/__init__.py', 'flatring/__main__.py', 'flatring/_calls.py',
  'flatring/_capture.py', 'flatring/_comparisons.py', 'flatring/_host.pyi', 'flatring/_tables.py',
  'flatring/py.typed', subdir: 'flatring')

package = interpreter.get_install_dir() / 'flatring'
install_subdir('../../include/flatring', install_dir: package / 'include',
  install_tag: 'python-runtime')
executable('flatring-command', objects: flatring_command.extract_all_objects(recursive: false),
  link_with: commands, dependencies: host_dep, install: true, install_dir: package / 'bin',
  install_tag: 'python-runtime')
