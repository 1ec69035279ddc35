koalition_library(api
  SOURCES client.cc concept_calls.cc concept_queries.cc detections.cc json.cc landmark_calls.cc listing.cc lookup.cc
          model_calls.cc node_calls.cc node_status.cc orders.cc pictures.cc robot_calls.cc tokens.cc watch.cc
  USES net)
target_compile_options(api PRIVATE -O1)
