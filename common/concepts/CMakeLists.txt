koalition_library(concepts
  SOURCES classifier.cc clutter.cc evidence.cc grouping.cc long_list.cc observer.cc paper_classifier.cc profile.cc
          recognition.cc shape.cc spots.cc tracker.cc view_classifier.cc
  USES motion Eigen3::Eigen)
koalition_test(concepts_test SOURCES classifier_test.cc grouping_test.cc long_list_test.cc observer_test.cc)
