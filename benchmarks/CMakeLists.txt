add_executable(mask_overlap mask_overlap.cc)
target_link_libraries(mask_overlap PRIVATE vision)
foreach(name routes surveys)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE team opencv_ml)
  target_compile_options(${name} PRIVATE -O0)
endforeach()

add_executable(probes
  probe/add.cc probe/latency.cc probe/library.cc probe/main.cc probe/nearest.cc probe/replay.cc probe/stand_in.cc
  probe/swarm.cc)
target_link_libraries(probes PRIVATE test_support)
target_compile_options(probes PRIVATE -O1)
