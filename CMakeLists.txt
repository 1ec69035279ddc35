cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

project(koalition VERSION 0.1.0 LANGUAGES C CXX)

option(KOALITION_TESTS "Build the tests" ON)
option(KOALITION_WERROR "Treat warnings as errors" OFF)
set(KOALITION_SANITIZE "" CACHE STRING "The value for -fsanitize, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each folder may use only those above it.
add_subdirectory(common/base)
add_subdirectory(common/vision)
add_subdirectory(common/concepts)
add_subdirectory(proto)
add_subdirectory(common/journal)
add_subdirectory(common/sync)
add_subdirectory(common/knowledge)
add_subdirectory(common/net)
add_subdirectory(common/api)
add_subdirectory(robot_agent)
add_subdirectory(concept_server)
add_subdirectory(simulator)
add_subdirectory(team)
add_subdirectory(cli)
