#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace koalition {

// A least-squares classifier, from the kernel values between its examples. It is as good as an SVM on Fisher vectors,
// and what it would say of each clip without that clip follows from one inverse, with no training again.
struct Ridge {
  cv::Mat1f coefficients;  // A row for each example, and a column for each class. Scores are near 1 or 0.
  cv::Mat1f held_out;      // The scores of each example, had its clip been left out.
};

// `weights` say how much each example counts, about 1.
Ridge FitRidge(const cv::Mat1f& kernel, const std::vector<int>& labels, int classes, const std::vector<int>& clips,
               const std::vector<float>& weights, float penalty);

// The factors, none negative, by which several classifiers' scores add up to log-odds that fit the labels best.
std::vector<float> Calibrate(const std::vector<cv::Mat1f>& scores, const std::vector<int>& labels,
                             const std::vector<float>& weights);

}  // namespace koalition
