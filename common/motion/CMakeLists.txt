koalition_library(motion
  SOURCES camera.cc floor_map.cc floor_scan.cc planner.cc ros_map.cc scan_match.cc wall_compass.cc whereabouts.cc
          yaml_file.cc
  USES vision yaml-cpp)
koalition_test(motion_test SOURCES motion_test.cc)
