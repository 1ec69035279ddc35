add_executable(mask_overlap mask_overlap.cc)
target_link_libraries(mask_overlap PRIVATE vision)
