sources = files('lifetime.cpp', 'output.cpp')
