#include "common/places/object_graph.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "common/base/status.h"
#include "common/places/methods.h"

namespace koalition {

namespace {

Features CountAll(const std::vector<Example>& examples, const ModelParts& parts) {
  return Features::Of(examples, [&](const Sample& sample) { return CountObjects(sample, parts.objects); });
}

cv::Mat1f Shares(const std::vector<Example>& examples, const Features& features, const std::vector<int>& rows,
                 size_t places) {
  cv::Mat1f shares(static_cast<int>(places), features.rows.cols, 0.0F);
  std::vector<int> counts(places);
  for (const int row : rows) {
    const int place = examples[features.examples[row]].place;
    shares.row(place) += cv::min(features.rows.row(row), 1);
    ++counts[place];
  }
  for (int place = 0; place < shares.rows; ++place) shares.row(place) /= std::max(1, counts[place]);
  return shares.t();
}

class ObjectsModel : public PlaceModel {
 public:
  ObjectsModel(std::vector<std::string> objects, const cv::Mat1f& shares)
      : objects_(std::move(objects)), graph_(shares) {}

  PlaceAnswer Classify(const Sample& sample) const override {
    return graph_.Classify(CountObjects(sample, objects_), true);
  }

 private:
  const std::vector<std::string> objects_;
  const ObjectGraph graph_;
};

}  // namespace

cv::Mat1f CountObjects(const Sample& sample, const std::vector<std::string>& vocabulary) {
  if (!sample.objects || vocabulary.empty()) return {};
  cv::Mat1f counts(1, static_cast<int>(vocabulary.size()), 0.0F);
  for (const std::string& name : *sample.objects) {
    const auto found = std::ranges::equal_range(vocabulary, absl::AsciiStrToLower(name));
    if (!found.empty()) ++counts(static_cast<int>(found.begin() - vocabulary.begin()));
  }
  return counts;
}

void LearnShares(const std::vector<Example>& examples, ModelParts& parts) {
  constexpr size_t kMaxObjects = 256;
  std::map<std::string, int> counts;
  for (const Example& example : examples) {
    for (const std::string& name : example.load().objects.value_or(std::vector<std::string>()))
      ++counts[absl::AsciiStrToLower(name)];
  }
  if (counts.empty()) return;
  for (const auto& [name, count] : counts) parts.objects.push_back(name);
  std::ranges::stable_sort(parts.objects, std::greater(), [&](const std::string& name) { return counts[name]; });
  parts.objects.resize(std::min(kMaxObjects, parts.objects.size()));
  std::ranges::sort(parts.objects);
  const Features features = CountAll(examples, parts);
  if (features.examples.empty()) return parts.objects.clear();  // Training is being given up.
  parts.matrices["shares"] = Shares(examples, features, features.AllRows(), parts.places.size());
}

ObjectGraph::ObjectGraph(const cv::Mat1f& shares) : values_(shares.clone()) {
  for (int object = 0; object < values_.rows; ++object) {
    const double total = cv::sum(values_.row(object))[0];
    if (total > 0) values_.row(object) /= total;
    links_.push_back(total > 0 ? static_cast<int>(std::max_element(values_[object], values_[object] + values_.cols) -
                                                  values_[object])
                               : -1);
  }
}

// The paper stops at a place whose product beats that of one minus its values, because no other can then win. The same
// holds for one minus the values of all the places tried so far, which stops sooner. So does a product that has
// already fallen under the best.
PlaceAnswer ObjectGraph::Classify(const cv::Mat1f& counts, bool filter) const {
  std::vector<int> seen;
  std::vector<int> votes(values_.cols);
  for (int object = 0; object < counts.cols; ++object) {
    if (counts(object) > 0 && links_[object] >= 0) seen.push_back(object), ++votes[links_[object]];
  }
  if (seen.empty()) return {};
  std::vector<int> order(values_.cols);
  std::iota(order.begin(), order.end(), 0);
  if (filter) std::ranges::stable_sort(order, std::greater(), [&](int place) { return votes[place]; });

  PlaceAnswer answer;
  double best = -1;
  std::vector<double> left(seen.size(), 1 + 1e-5);
  const auto bound = [&](size_t from) {
    return std::accumulate(left.begin() + static_cast<ptrdiff_t>(from), left.end(), 1.0, std::multiplies());
  };
  for (const int place : order) {
    double product = 1;
    size_t read = 0;
    for (; read < seen.size() && !(filter && (product == 0 || product * bound(read) < best)); ++read) {
      product *= values_(seen[read], place);
      left[read] -= values_(seen[read], place);
      ++answer.lookups;
    }
    if ((read == seen.size() || product == 0) && (product > best || (product == best && place < answer.best)))
      best = product, answer.best = place;
    if (filter && best > bound(0)) break;
  }
  answer.sure = best > 0;
  answer.score = static_cast<float>(best / (best + bound(0)));
  answer.evidence.resize(values_.cols);
  answer.evidence[answer.best] = answer.sure ? 5 : 0;
  return answer;
}

cv::Mat ObjectGraph::Draw(const std::vector<std::string>& objects, const std::vector<std::string>& places) const {
  constexpr int kLine = 22;
  const int lines = std::max(values_.rows, values_.cols);
  cv::Mat picture(kLine * (lines + 1) + 24, 760, CV_8UC3, cv::Scalar::all(255));
  const auto write = [&](const std::string& text, cv::Point at) {
    cv::putText(picture, text, at + cv::Point(0, 5), cv::FONT_HERSHEY_SIMPLEX, 0.48, cv::Scalar::all(20), 1,
                cv::LINE_AA);
  };
  const auto end_of = [&](int place) {
    return cv::Point(560, (picture.rows - 24) * (2 * place + 1) / (2 * values_.cols));
  };
  std::vector<int> order(links_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int object) { return links_[object]; });
  for (int i = 0; i < order.size(); ++i) {
    const int object = order[i];
    const int y = (picture.rows - 24) * (2 * i + 1) / (2 * values_.rows);
    write(objects[object].substr(0, 22), {8, y});
    if (links_[object] < 0) continue;
    const float value = values_(object, links_[object]);
    write(cv::format("%.2f", value), {205, y});
    cv::line(picture, {250, y}, end_of(links_[object]), cv::Scalar(200, 120, 40), 1 + cvRound(2 * value), cv::LINE_AA);
  }
  for (int place = 0; place < values_.cols; ++place) write(places[place], end_of(place) + cv::Point(10, 0));
  write("Each line has the share of the object's sightings that are in its likeliest place.", {8, picture.rows - 10});
  return picture;
}

absl::Status TrainObjects(const std::vector<Example>& examples, TrainedModel& trained) {
  LearnShares(examples, trained.parts);
  const Features features = CountAll(examples, trained.parts);
  RETURN_IF_ERROR(features.CheckCovers(examples, trained.parts.places, "named objects"));
  CrossValidate(
      examples, features,
      [&](const std::vector<int>& rows) {
        return [graph = ObjectGraph(Shares(examples, features, rows, trained.parts.places.size()))](
                   const cv::Mat1f& row) { return graph.Classify(row, true).best; };
      },
      trained);
  return absl::OkStatus();
}

std::unique_ptr<PlaceModel> LoadObjects(const ModelParts& parts) {
  const cv::Mat1f shares =
      parts.Get("shares", static_cast<int>(parts.objects.size()), static_cast<int>(parts.places.size()));
  return shares.empty() ? nullptr : std::make_unique<ObjectsModel>(parts.objects, shares);
}

}  // namespace koalition
