#include <gmock/gmock.h>

#include <cstdlib>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "common/base/log.h"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", 0);
  cv::setNumThreads(0);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  koalition::SetLogLevel(koalition::LogLevel::kError);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
