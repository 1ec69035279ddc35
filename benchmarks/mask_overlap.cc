// Prints the mean intersection over union of the segmenter's masks and the true ones, over the frames that show an
// object. Usage: mask_overlap KEPT/seed*/masks/*

#include <iostream>
#include <opencv2/core.hpp>

#include "common/vision/image_io.h"
#include "common/vision/segmenter.h"

int main(int argc, char** argv) {
  using namespace koalition;
  std::vector<double> overlaps;
  for (const Path& masks : std::vector<Path>(argv + 1, argv + argc)) {
    const std::vector<ImageFile> truths = ListImages(masks).value();
    const std::vector<ImageFile> frames = ListImages(masks / ".." / ".." / masks.filename()).value();
    Segmenter segmenter;
    for (int i = 0; i < frames.size(); ++i) {
      const Segmentation segmentation = segmenter.Segment({ReadImage(frames[i].colour).value(), {}, i, i / 10.0});
      cv::Mat found = cv::Mat::zeros(segmentation.size, CV_8U);
      for (const Region& region : segmentation.regions) found(region.box) |= region.mask;
      cv::Mat truth;
      cv::extractChannel(ReadImage(truths.at(i).colour).value(), truth, 0);
      if (cv::countNonZero(truth) > 0)
        overlaps.push_back(1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth));
    }
  }
  std::cout << "mean IoU " << cv::mean(overlaps)[0] << " over " << overlaps.size() << " frames\n";
}
