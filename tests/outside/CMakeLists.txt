# A project of its own, which adds a cloak to an installed graphveil. tests/program/test_install.py builds it.
cmake_minimum_required(VERSION 3.24)
project(stars LANGUAGES CXX)

find_package(graphveil 0.3 REQUIRED)
add_executable(stars stars.cpp)
target_link_libraries(stars PRIVATE graphveil::graphveil)
