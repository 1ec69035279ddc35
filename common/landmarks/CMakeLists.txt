koalition_library(landmarks
  SOURCES alignment.cc comparison.cc edge_search.cc feature_search.cc finder.cc landmark.cc landmark_pose.cc
          map_yaml.cc svalr.cc topological_map.cc verdict.cc
  USES concepts motion)
set_source_files_properties(alignment.cc comparison.cc feature_search.cc svalr.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
koalition_test(landmarks_test SOURCES landmarks_test.cc)
