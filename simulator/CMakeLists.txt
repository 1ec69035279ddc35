koalition_library(simulator SOURCES drawn_object.cc turntable.cc USES robot_agent)
