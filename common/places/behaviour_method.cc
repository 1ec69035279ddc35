#include "common/places/behaviour_method.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

// Places from a survey's behaviour and line histograms, by multinomial naive Bayes with Laplace smoothing.

#include <opencv2/imgproc.hpp>

#include "common/base/status.h"
#include "common/places/methods.h"
#include "common/vision/float_vectors.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr int kBins = kBehaviourBins + kLineBins;

// A picture on its own has lines, and no behaviour.
cv::Mat1f Counts(const Sample& sample) {
  if (sample.behaviours.empty() && IsBlank(sample.picture)) return {};
  cv::Mat1f counts(1, kBins, 0.0F);
  std::ranges::copy(sample.behaviours, counts[0]);
  std::ranges::copy(sample.behaviours.empty() ? LineHistogram(sample.picture) : sample.lines,
                    counts[0] + kBehaviourBins);
  return counts;
}

cv::Mat1f LogShares(const std::vector<Example>& examples, const Features& features, const std::vector<int>& rows,
                    size_t places) {
  cv::Mat1f shares(static_cast<int>(places), kBins, 1.0F);
  for (const int row : rows) shares.row(examples[features.examples[row]].place) += features.rows.row(row);
  for (int place = 0; place < shares.rows; ++place) {
    for (const cv::Range bins : {cv::Range(0, kBehaviourBins), cv::Range(kBehaviourBins, kBins)}) {
      cv::Mat1f histogram = shares.row(place).colRange(bins);
      histogram /= cv::sum(histogram)[0];
    }
  }
  cv::log(shares, shares);
  return shares;
}

PlaceAnswer Answer(const cv::Mat1f& log_shares, const cv::Mat1f& counts) {
  if (counts.empty()) return {};
  std::vector<float> log_odds(log_shares.rows);
  for (int place = 0; place < log_shares.rows; ++place) log_odds[place] = Dot(Row(counts), Row(log_shares, place));
  return AnswerFrom(log_odds);
}

class BehaviourModel : public PlaceModel {
 public:
  explicit BehaviourModel(cv::Mat1f log_shares) : log_shares_(std::move(log_shares)) {}

  PlaceAnswer Classify(const Sample& sample) const override { return Answer(log_shares_, Counts(sample)); }

 private:
  const cv::Mat1f log_shares_;
};

}  // namespace

std::vector<float> LineHistogram(const cv::Mat& picture) {
  cv::Mat edges;
  cv::Canny(Grey(picture), edges, 40, 120);
  std::vector<cv::Vec4i> segments;
  cv::HoughLinesP(edges, segments, 1, CV_PI / 90, 30, 30, 4);
  std::vector<float> histogram(kLineBins);
  const cv::Point middle(picture.cols / 2, picture.rows / 2);
  for (const cv::Vec4i& ends : segments) {
    const cv::Point a = cv::Point(ends[0], ends[1]) - middle;
    const cv::Point b = cv::Point(ends[2], ends[3]) - middle;
    const cv::Point2f along = a.dot(a) < b.dot(b) ? b - a : a - b;
    ++histogram[cvRound(cv::fastAtan2(along.y, along.x) * kLineBins / 360) % kLineBins];
  }
  return histogram;
}

absl::Status TrainBehaviour(const std::vector<Example>& examples, TrainedModel& trained) {
  const size_t places = trained.parts.places.size();
  const Features features = Features::Of(examples, Counts);
  RETURN_IF_ERROR(features.CheckCovers(examples, trained.parts.places, "survey, and no picture that shows anything"));
  CrossValidate(
      examples, features,
      [&](const std::vector<int>& rows) {
        return [shares = LogShares(examples, features, rows, places)](const cv::Mat1f& row) {
          return Answer(shares, row).best;
        };
      },
      trained);
  trained.parts.matrices["log shares"] = LogShares(examples, features, features.AllRows(), places);
  return absl::OkStatus();
}

std::unique_ptr<PlaceModel> LoadBehaviour(const ModelParts& parts) {
  const cv::Mat1f shares = parts.Get("log shares", static_cast<int>(parts.places.size()), kBins);
  return shares.empty() ? nullptr : std::make_unique<BehaviourModel>(shares);
}

}  // namespace koalition
