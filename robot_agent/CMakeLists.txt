koalition_library(bases
  SOURCES bases/create.cc bases/koala.cc bases/koala_sensors.cc bases/open_base.cc bases/remote_base.cc
          bases/serial_port.cc bases/stop_guard.cc bases/wheels.cc
  USES api)
target_compile_options(bases PRIVATE -O1)
koalition_library(robot_agent
  SOURCES agent.cc annotator.cc camera_service.cc capture_source.cc destinations.cc frame_source.cc gatherer.cc
          landmark_watch.cc learner.cc live_source.cc mjpeg_source.cc order_book.cc perception.cc place_sense.cc
          robot.cc start_mark.cc viewfinder.cc bags/bag_source.cc bags/mcap.cc bags/ros_image.cc bags/sqlite_bag.cc
          driving/control_loop.cc driving/coverage.cc driving/curiosity.cc driving/exploration.cc driving/go_to.cc
          driving/inspection.cc driving/localizer.cc driving/navigator.cc driving/patterns.cc driving/pilot.cc
          driving/safety.cc driving/survey.cc driving/team_explorer.cc driving/waypoints.cc
  USES bases opencv_videoio PkgConfig::COMPRESSORS)
koalition_test(robot_agent_test
  SOURCES sources_test.cc storage_fault_test.cc bags/bags_test.cc bases/bases_test.cc driving/driving_test.cc)
set_source_files_properties(bags/bags_test.cc
  PROPERTIES COMPILE_DEFINITIONS KOALITION_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
