koalition_library(simulator
  SOURCES appearance.cc building.cc decor.cc drawn_object.cc live_robot.cc paint.cc poster.cc renderer.cc turntable.cc
          world.cc
  USES robot_agent)
set_source_files_properties(renderer.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
