#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/commands.h"
#include "common/vision/process.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

int main(int argc, char** argv) {
  koalition::SetUpProcess();
  std::signal(SIGXFSZ, SIG_IGN);  // A quota is a full disk, not a reason to die.

  koalition::Command program("Koalition lets a team of robots learn objects together, with no labels.");
  AddDemo(program);
  AddSimulate(program);
  AddLearn(program);
  AddRecognize(program);
  koalition::Command& concepts = program.Group("concepts", "Look at and correct what the team knows");
  AddConceptReads(concepts);
  AddConceptEdits(concepts);
  AddWhere(program);
  AddExport(program);
  koalition::Command& places = program.Group("places", "Teach kinds of place, and ask about them");
  AddPlaceTeaching(places);
  AddPlaceQuestions(places);
  AddLandmarkCommands(program.Group("landmarks", "Teach landmarks, and find them in clutter"));
  AddMapCommands(program.Group("maps", "Look at and replace the map of landmarks"));
  AddModelCommands(program.Group("models", "List and roll back the classifiers that the coordinator publishes"));
  AddServer(program);
  AddAgent(program);
  AddStatus(program);
  AddRobotCommands(program.Group("robots", "Stop, resume, steer and send robots"));
  AddBaseCommands(program);
  AddCerts(program);
  AddTokenCommands(program.Group("tokens", "Make and end the tokens of a node's HTTP port"));
  AddBackupCommands(program);
  const int status = program.Main(argc, argv);
  // Everything of ours is closed. A camera's thread may still be inside its driver, so skip the libraries' destructors.
  std::cout.flush();
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  std::quick_exit(status);
}
