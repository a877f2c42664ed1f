executable('starter', 'main.cpp', dependencies: board_dep)
