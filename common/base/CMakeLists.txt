koalition_library(base
  SOURCES clock.cc files.cc log.cc random.cc text.cc worker.cc
  USES absl::statusor absl::strings absl::str_format absl::time spdlog::spdlog Threads::Threads)
set_source_files_properties(log.cc PROPERTIES COMPILE_OPTIONS -O1)
configure_file(release.h.in ${PROJECT_BINARY_DIR}/generated/common/base/release.h)
target_include_directories(base SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
koalition_test(base_test SOURCES base_test.cc)
