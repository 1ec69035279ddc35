koalition_library(places
  SOURCES behaviour_method.cc dense_sift.cc evaluation.cc fisher.cc fused_method.cc labelled.cc methods.cc narf.cc
          object_graph.cc online_svm.cc phog_method.cc place_cues.cc place_model.cc ridge.cc room_table.cc
  USES vision Eigen3::Eigen ${CSV_LIBRARY})
set_source_files_properties(dense_sift.cc fisher.cc online_svm.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
if(KOALITION_NARF)
  # PCL's own CMake package would ask for VTK, Qt and MPI too.
  find_path(PCL_HEADERS pcl/pcl_config.h PATH_SUFFIXES pcl-1.13 pcl-1.14 pcl-1.15 REQUIRED)
  target_include_directories(places SYSTEM PRIVATE ${PCL_HEADERS})
  target_link_libraries(places PUBLIC pcl_common pcl_features pcl_keypoints pcl_kdtree pcl_search)
  set_source_files_properties(narf.cc places_test.cc
    PROPERTIES COMPILE_DEFINITIONS "KOALITION_NARF;KOALITION_SHARED_DATA=\"${PROJECT_SOURCE_DIR}/../shared/data\"")
endif()
koalition_test(places_test SOURCES places_test.cc)
