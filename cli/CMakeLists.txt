add_executable(koalition
  agent.cc backup.cc base.cc base_flags.cc certs.cc command.cc concepts_edit.cc concepts_read.cc demo.cc export.cc
  http_flags.cc keyboard.cc landmarks.cc learn.cc lessons.cc main.cc maps.cc models.cc orders.cc output.cc
  places_ask.cc places_teach.cc recognize.cc robots.cc searching.cc server.cc signals.cc simulate.cc status.cc
  target.cc tokens.cc where.cc)
target_link_libraries(koalition PRIVATE team http CLI11::CLI11)
target_compile_options(koalition PRIVATE -O1)
set_target_properties(koalition PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS koalition)
