sources = files('read_array.cpp', 'read_folder.cpp', 'write.cpp')
