#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <string>

namespace koalition {

// Scores answers against the truth, as RobotVision does.
class Evaluation {
 public:
  // `best` is empty for none. `cut` says that the frame follows a kidnapping.
  void Add(const std::string& truth, const std::string& best, bool sure, bool cut);

  // The mean over places of the share whose `best` is right.
  double Accuracy() const;

  // A row for each true place, and a column for each `best`.
  cv::Mat DrawConfusion() const;

  int samples = 0;
  int right = 0;
  int points = 0;
  int unanswered = 0;
  int kidnappings = 0;
  int recovered = 0;

 private:
  std::map<std::string, std::map<std::string, int>> counts_;
  std::map<std::string, int> totals_;
  int to_recover_ = 0;
};

}  // namespace koalition
