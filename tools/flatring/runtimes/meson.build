sources = files('kernels.cpp')
