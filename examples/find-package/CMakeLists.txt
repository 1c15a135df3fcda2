# A project of its own, which uses an installed hailpinn. See docs/building.md.
cmake_minimum_required(VERSION 4.4)
project(bounce LANGUAGES CXX)

find_package(hailpinn REQUIRED)

add_executable(bounce bounce.cpp)
target_link_libraries(bounce PRIVATE hailpinn::core)
