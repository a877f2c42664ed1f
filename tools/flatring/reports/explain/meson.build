sources = files('explanation.cpp', 'output.cpp')
