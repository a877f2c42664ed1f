sources = files('kernels.cpp', 'models.cpp', 'run_kinds.cpp')
