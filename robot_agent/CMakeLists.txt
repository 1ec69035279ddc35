koalition_library(robot_agent
  SOURCES agent.cc annotator.cc capture_source.cc frame_source.cc learner.cc live_source.cc mjpeg_source.cc perception.cc
  USES api opencv_videoio)
koalition_test(robot_agent_test SOURCES sources_test.cc storage_fault_test.cc)
