sources = files('operators.cpp', 'tflite.cpp', 'tflite_model.cpp')

sources += custom_target(input: 'tflite.fbs', output: 'tflite_generated.h', command: flatc)
