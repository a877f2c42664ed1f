# The device library for add_subdirectory() and FetchContent (SOURCE_SUBDIR tools/cmake).
cmake_minimum_required(VERSION 3.14...3.25)
project(flatring LANGUAGES NONE)

get_filename_component(flatring_include "${CMAKE_CURRENT_LIST_DIR}/../../include" ABSOLUTE)

add_library(flatring INTERFACE)
add_library(flatring::flatring ALIAS flatring)
target_include_directories(flatring INTERFACE "${flatring_include}")
target_compile_features(flatring INTERFACE cxx_std_17)
