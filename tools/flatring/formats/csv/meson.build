sources = files('csv.cpp')
