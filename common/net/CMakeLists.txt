koalition_library(net
  SOURCES address.cc dialer.cc fleet_service.cc gate.cc link.cc service.cc transport.cc
  USES knowledge services gRPC::grpc++_reflection)
target_compile_options(net PRIVATE -O1)
