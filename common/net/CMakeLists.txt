koalition_library(net
  SOURCES address.cc dialer.cc discovery.cc fleet_service.cc gate.cc link.cc request_log.cc service.cc transport.cc
  USES knowledge services gRPC::grpc++_reflection PkgConfig::AVAHI)
target_compile_options(net PRIVATE -O1)
