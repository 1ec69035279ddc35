koalition_test(integration_test
  SOURCES api_test.cc cluster_test.cc command_line_test.cc driving_test.cc fleet_test.cc http_test.cc
          landmarks_test.cc places_test.cc program.cc real_footage_test.cc security_test.cc
  USES PkgConfig::HTTPLIB)
set_source_files_properties(program.cc PROPERTIES COMPILE_DEFINITIONS KOALITION_PROGRAM="${PROJECT_BINARY_DIR}/koalition")
add_dependencies(integration_test koalition)
set_source_files_properties(command_line_test.cc
  PROPERTIES COMPILE_DEFINITIONS KOALITION_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
