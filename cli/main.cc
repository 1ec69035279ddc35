#include <malloc.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "cli/commands.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

int main(int argc, char** argv) {
  // We name each failure once, ourselves. Pictures here are too small to gain from OpenCV's threads.
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
  cv::setNumThreads(0);
  // Each frame frees and takes the same few megabytes; handing them back to the kernel each time costs a tenth.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 48 << 20);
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
