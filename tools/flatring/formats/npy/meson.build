sources = files('numpy_array.cpp', 'read_array.cpp', 'read_folder.cpp', 'write.cpp')
