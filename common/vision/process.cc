#include "common/vision/process.h"

#include <malloc.h>

#include <cstdlib>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

namespace koalition {

void SetUpProcess() {
  // We name each failure once, ourselves. Pictures here are too small to gain from OpenCV's threads.
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
  cv::setNumThreads(0);
  // Each frame frees and takes the same few megabytes; handing them back to the kernel each time costs a tenth.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 48 << 20);
}

}  // namespace koalition
