koalition_library(concept_server
  SOURCES api.cc compactor.cc coordinator.cc dispatcher.cc edits.cc judge.cc landmark_edits.cc place_training.cc
          publisher.cc roster.cc second_looks.cc teaching.cc
  USES api)
target_compile_options(concept_server PRIVATE -O1)
koalition_test(concept_server_test SOURCES api_test.cc coordination_test.cc publishing_test.cc shared_database_test.cc)
