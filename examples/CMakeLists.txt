# Builds the C++ client by itself: cmake -S examples -B build-examples && cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
project(koalition_examples CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(Protobuf REQUIRED)
find_package(gRPC REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
# In the source tree, or where the package puts it.
find_path(KOALITION_PROTOS koalition/v1/api.proto HINTS ${CMAKE_CURRENT_SOURCE_DIR}/../proto REQUIRED NO_CMAKE_FIND_ROOT_PATH)

set(protos ${KOALITION_PROTOS}/koalition/v1/api.proto ${KOALITION_PROTOS}/koalition/v1/types.proto)
set(generated koalition/v1/api.pb.cc koalition/v1/api.grpc.pb.cc koalition/v1/types.pb.cc)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} -I${KOALITION_PROTOS} --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${protos}
  DEPENDS ${protos})

add_executable(recognize recognize.cc ${generated})
target_compile_options(recognize PRIVATE -O0)
target_include_directories(recognize SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(recognize PRIVATE gRPC::grpc++ protobuf::libprotobuf)
