#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "common/base/random.h"

namespace koalition {

// exp(-chi squared / width) between a row of histograms and each row of `basis`, and then 1.
cv::Mat1f ChiSquaredKernel(const cv::Mat1f& row, const cv::Mat1f& basis, float width);

// The online independent SVM (Orabona and others 2007), one against all, with its memory controlled as by Ullah,
// Orabona and Caputo (2009). A sample joins the basis only if the basis cannot stand in for it, and past a budget a
// random stored sample is forgotten. It minimises the published squared hinge loss, but by dual coordinate descent in
// the basis's Cholesky coordinates, where Newton's method would cost the cube of the basis for each sample.
class OnlineSvm {
 public:
  struct Options {
    float width = 1;
    float cost = 1;        // The paper's C.
    float novelty = 0.1F;  // Its eta.
    int max_basis = 600;
    int max_stored = 1500;
  };

  OnlineSvm(int classes, const Options& options);

  void Add(const cv::Mat1f& row, int label);

  // For each class, the weight of each value of ChiSquaredKernel against the basis.
  cv::Mat1f Solve();

  const cv::Mat1f& basis() const { return basis_; }
  size_t stored() const { return stored_.size(); }

 private:
  struct Stored {
    cv::Mat1f row;
    int label = 0;
    std::vector<float> coordinates;  // 1 for the bias, and then one for each row of the basis.
    std::vector<float> duals;        // For each class, with the label's sign.
  };

  void Widen(const Stored& added, float remainder);
  void Improve(Stored& sample);
  void SetDual(Stored& sample, int label, float dual);

  const Options options_;
  SeededRandom random_{1};
  cv::Mat1f basis_;
  std::vector<std::vector<float>> cholesky_;  // The coordinates of each row of the basis, without the bias.
  std::vector<Stored> stored_;
  std::vector<std::vector<float>> weights_;
};

}  // namespace koalition
