sources = files('choice.cpp', 'part.cpp')
