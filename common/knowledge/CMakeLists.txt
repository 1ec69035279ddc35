koalition_library(knowledge
  SOURCES events.cc judging.cc knowledge.cc landmark_codec.cc lessons.cc library_index.cc model_shelf.cc models.cc
          motion_codec.cc node.cc regroup.cc tables.cc validation.cc view_codec.cc visits.cc
  USES concepts landmarks places sync)
koalition_test(knowledge_test SOURCES knowledge_test.cc)
