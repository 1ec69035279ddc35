koalition_library(http
  SOURCES bounded_server.cc http_server.cc metrics.cc routes.cc
  USES api OpenSSL::SSL PkgConfig::HTTPLIB)
target_compile_options(http PRIVATE -O1)

set(type.html text/html)
set(type.css text/css)
set(type.js text/javascript)
file(GLOB files CONFIGURE_DEPENDS dashboard/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION extension)
  string(REPLACE index.html "" name ${name})
  file(READ ${file} content)
  string(APPEND DASHBOARD_FILES "{\"/${name}\", \"${type${extension}}; charset=utf-8\", R\"file(${content})file\"},\n")
endforeach()
configure_file(dashboard_files.h.in ${PROJECT_BINARY_DIR}/generated/common/http/dashboard_files.h @ONLY)
