sources = files('budgets.cpp', 'check.cpp', 'output.cpp')
