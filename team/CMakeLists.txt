koalition_library(team
  SOURCES demo.cc local_team.cc overview.cc scorer.cc simulation.cc surveys.cc
  USES concept_server robot_agent simulator)
koalition_test(team_test SOURCES fleet_simulation_test.cc orders_test.cc)
