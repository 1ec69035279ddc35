#include "common/places/evaluation.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <set>
#include <string>

namespace koalition {

void Evaluation::Add(const std::string& truth, const std::string& best, bool sure, bool cut) {
  ++samples;
  ++totals_[truth];
  ++counts_[truth][best];
  right += best == truth ? 1 : 0;
  points += !sure ? 0 : best == truth ? 1 : -1;
  unanswered += sure ? 0 : 1;
  if (cut) ++kidnappings, to_recover_ = 4;
  if (!sure || best != truth) to_recover_ = 0;
  if (to_recover_ > 0 && --to_recover_ == 0) ++recovered;
}

double Evaluation::Accuracy() const {
  double sum = 0;
  for (const auto& [truth, row] : counts_) sum += row.contains(truth) ? 1.0 * row.at(truth) / totals_.at(truth) : 0;
  return sum / static_cast<double>(std::max<size_t>(1, counts_.size()));
}

cv::Mat Evaluation::DrawConfusion() const {
  constexpr int kCell = 44;
  constexpr int kMargin = 170;
  std::set<std::string> answers;
  for (const auto& [truth, row] : counts_) {
    answers.insert(truth);
    for (const auto& [best, count] : row) answers.insert(best);
  }
  const auto write = [](cv::Mat& on, const std::string& text, cv::Point at, int grey = 20) {
    cv::putText(on, text.substr(0, 18), at, cv::FONT_HERSHEY_SIMPLEX, 0.45, cv::Scalar::all(grey), 1, cv::LINE_AA);
  };
  cv::Mat picture(kMargin + kCell * static_cast<int>(counts_.size()) + 8,
                  kMargin + kCell * static_cast<int>(answers.size()) + 8, CV_8UC3, cv::Scalar::all(255));
  cv::Mat headings(picture.cols, kMargin, CV_8UC3, cv::Scalar::all(255));
  int x = kMargin;
  for (const std::string& best : answers) {
    write(headings, best.empty() ? "(blank)" : best, {8, x + 27});
    int y = kMargin;
    for (const auto& [truth, row] : counts_) {
      const int count = row.contains(best) ? row.at(best) : 0;
      const double share = 1.0 * count / totals_.at(truth);
      picture(cv::Rect(x + 1, y + 1, kCell - 2, kCell - 2)) =
          cv::Scalar::all(245) - cv::Scalar(85, 170, 225) * std::sqrt(share);
      if (count > 0) write(picture, std::to_string(count), {x + 5, y + 27}, share > 0.3 ? 255 : 20);
      if (x == kMargin) write(picture, truth, {8, y + 27});
      y += kCell;
    }
    x += kCell;
  }
  cv::rotate(headings, picture.rowRange(0, kMargin), cv::ROTATE_90_COUNTERCLOCKWISE);
  write(picture, "rows: the truth", {8, 24}, 120);
  return picture;
}

}  // namespace koalition
