#include "common/landmarks/finder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "common/landmarks/edge_search.h"
#include "common/landmarks/svalr.h"
#include "common/landmarks/verdict.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr int kMaxSide = 1280;
constexpr double kSearchedPixels = 32'000;  // Or a quarter of the picture's, if that is more.
constexpr std::array<double, 4> kLevelAreas = {900, 2500, 9000, 40'000};
constexpr size_t kTexturedFrom = 200;  // Features, over all of a view's angles.

// Not mirrored, folded, squashed flat, tiny or vast.
bool IsPlausible(const Sight& sight, cv::Size scene) {
  const std::vector<cv::Point2f> outline = sight.Outline();
  const double area = sight.Area();
  const cv::Size own = sight.view->cutout.mask.size();
  const double stretch =
      cv::arcLength(outline, true) / std::sqrt(area) / (2 * (own.width + own.height) / std::sqrt(own.area()));
  return area > 300 && area < 12.0 * scene.area() && stretch < 1.6 && cv::isContourConvex(outline);
}

}  // namespace

struct LandmarkFinder::Prepared {
  explicit Prepared(const LandmarkView& view) : svalr(view) {
    for (const double area : kLevelAreas) {
      if (levels.size() < 2 || area < 1.5 * static_cast<double>(view.cutout.mask.total()))
        levels.emplace_back(view.cutout, area);
    }
    if (view.keypoints.size() < kTexturedFrom) edges.emplace(view.cutout);
  }

  // Compares at the finest size that the scene has the pixels for, short of the last.
  std::optional<Candidate> Examine(const Sight& guess, bool by_edges, const Scene& scene) const {
    Candidate candidate{guess, by_edges ? 0 : static_cast<int>(guess.score)};
    const size_t last = guess.Area() > 0.5 * kLevelAreas[2] && levels.size() > 2 ? 2 : 1;
    for (size_t i = by_edges || last == 1 ? 0 : 1; i <= last; ++i) {
      Sight aligned = candidate.sight;
      aligned.homography = levels[i].Align(scene, aligned.homography, i > 0);
      if (!IsPlausible(aligned, scene.grey().size())) return std::nullopt;
      // A few edges are easily drawn to those of whatever hides them.
      const std::optional<float> residual =
          edges ? std::optional(PixelResidual(levels[0], scene, aligned.homography)) : std::nullopt;
      if (!candidate.residual || residual < candidate.residual)
        candidate.sight = aligned, candidate.residual = residual;
      if (candidate.residual > 0.5F) return std::nullopt;
    }
    // An arrow that is turned is another sign.
    const std::vector<cv::Point2f> corners = candidate.sight.Outline();
    const cv::Point2f down = corners[3] + corners[2] - corners[1] - corners[0];
    if (edges && down.y < 1.5 * std::abs(down.x)) return std::nullopt;
    candidate.likeness = CompareAligned(levels[last], scene, candidate.sight.homography);

    return candidate;
  }

  // Makes a large landmark's outline exact. Strong perspective takes several rounds, from coarse to fine.
  void Polish(const Scene& scene, Sight& sight) const {
    if (levels.size() < kLevelAreas.size() || sight.Area() < kLevelAreas[2]) return;
    const auto matched = [&](const Sight& each) {
      return CompareAligned(levels[3], scene, each.homography).Count(Likeness::kMatched);
    };
    int most = matched(sight);
    for (const size_t first : {2, 0, 1, 1, 2}) {
      Sight finer = sight;
      for (size_t i = first; i < levels.size() && IsPlausible(finer, scene.grey().size()); ++i)
        finer.homography = levels[i].Align(scene, finer.homography, true);
      if (const int count = IsPlausible(finer, scene.grey().size()) ? matched(finer) : 0; count >= most)
        most = count, sight = finer;
    }
  }

  Svalr svalr;
  std::vector<Level> levels;
  std::optional<EdgeModel> edges;
};

LandmarkFinder::LandmarkFinder(std::vector<LandmarkView> views)
    : views_(std::move(views)), index_(views_), prepared_(views_.begin(), views_.end()) {}

LandmarkFinder::~LandmarkFinder() = default;

std::vector<Sight> LandmarkFinder::FindByDefault(const cv::Mat& picture, double scale) const {
  const Scene scene(picture);
  const auto prepared = [&](const Sight& sight) -> const Prepared& { return prepared_[sight.view - views_.data()]; };
  std::vector<Sight> guesses;
  const FeatureSearch search(scene.grey(), scale, index_);
  for (size_t i = 0; i < views_.size(); ++i) search.Propose(views_[i], index_.of(i), guesses);
  std::erase_if(guesses, [&](const Sight& guess) { return !IsPlausible(guess, picture.size()); });
  std::ranges::stable_sort(guesses, std::greater(), &Sight::score);
  // Past the first few, only strong guesses are worth a look, and only a few in any one place.
  std::vector<Sight> chosen;
  for (const Sight& guess : guesses) {
    const auto crowd = [&] {
      return std::ranges::count_if(chosen, [&](const Sight& other) { return Overlap(guess, other); });
    };
    if (chosen.size() < 7 || (chosen.size() < 64 && guess.score >= 8 && crowd() < 3)) chosen.push_back(guess);
  }
  std::vector<Candidate> candidates;
  for (const Sight& guess : chosen) {
    if (auto candidate = prepared(guess).Examine(guess, false, scene)) candidates.push_back(*std::move(candidate));
  }
  std::optional<EdgeSearch> edges;
  guesses.clear();
  for (size_t i = 0; i < views_.size(); ++i) {
    if (prepared_[i].edges)
      (edges ? *edges : edges.emplace(scene.grey())).Propose(views_[i], *prepared_[i].edges, guesses);
  }
  for (const Sight& guess : guesses) {
    if (auto candidate = prepared(guess).Examine(guess, true, scene)) candidates.push_back(*std::move(candidate));
  }
  std::vector<Sight> sights = ChooseSights(candidates);
  for (Sight& sight : sights) prepared(sight).Polish(scene, sight);
  return sights;
}

std::vector<Sight> LandmarkFinder::Find(const cv::Mat& picture, LandmarkMethod method) const {
  const cv::Mat small = Shrink(picture, kMaxSide);
  if (views_.empty() || std::min(small.cols, small.rows) < 16) return {};
  std::vector<Sight> sights;
  if (method >= LandmarkMethod::kSvalr) {
    for (const Prepared& each : prepared_) each.svalr.Find(Grey(picture), method == LandmarkMethod::kSvalr, sights);
    KeepBest(sights, sights.size());
    return sights;
  }
  sights =
      FindByDefault(small, method == LandmarkMethod::kThorough
                               ? 1
                               : std::clamp(std::sqrt(kSearchedPixels / static_cast<double>(small.total())), 0.5, 1.0));
  for (Sight& sight : sights) sight.homography = Scaling(small.size(), picture.size()) * sight.homography;
  return sights;
}

}  // namespace koalition
