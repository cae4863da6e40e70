cmake_minimum_required(VERSION 4.4)
project(slope LANGUAGES CXX)

find_package(panelboot 0.1 REQUIRED)
add_executable(slope slope.cpp)
target_link_libraries(slope PRIVATE panelboot::panelboot)
