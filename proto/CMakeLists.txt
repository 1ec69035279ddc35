set(out ${PROJECT_BINARY_DIR}/generated)
file(GLOB protos CONFIGURE_DEPENDS koalition/v1/*.proto)
set(messages)
set(services)
foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  list(APPEND messages ${out}/koalition/v1/${name}.pb.cc)
  if(name MATCHES "^sync$")
    list(APPEND services ${out}/koalition/v1/${name}.grpc.pb.cc)
  endif()
endforeach()
add_custom_command(
  OUTPUT ${messages} ${services}
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} --grpc_out=${out}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${protos}
  DEPENDS ${protos})
koalition_library(messages SOURCES ${messages} USES base protobuf::libprotobuf)
koalition_library(services SOURCES ${services} USES messages gRPC::grpc++)
target_compile_options(messages PRIVATE -O1 -w)
target_compile_options(services PRIVATE -O0 -w)
