koalition_library(api
  SOURCES client.cc concept_queries.cc detections.cc json.cc landmark_calls.cc lookup.cc node_status.cc model_calls.cc orders.cc
    pictures.cc read_calls.cc tokens.cc
  USES net)
target_compile_options(api PRIVATE -O1)
