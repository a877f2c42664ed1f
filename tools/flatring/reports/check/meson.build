sources = files('periods.cpp', 'budgets.cpp', 'check.cpp', 'output.cpp')
