#include <gmock/gmock.h>

#include <cstdlib>

#include "common/base/log.h"
#include "common/vision/process.h"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", 0);
  koalition::SetUpProcess();
  koalition::SetLogLevel(koalition::LogLevel::kError);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
