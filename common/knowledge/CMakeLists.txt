koalition_library(knowledge
  SOURCES judging.cc knowledge.cc library_index.cc motion_codec.cc node.cc regroup.cc tables.cc validation.cc view_codec.cc
  USES concepts sync)
koalition_test(knowledge_test SOURCES knowledge_test.cc)
