#include "common/landmarks/verdict.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "common/concepts/evidence.h"

namespace koalition {

namespace {

using Cell = Likeness::Cell;

// From 0 to 1: how well a cell's pattern and colour both agree.
double Agreement(const Cell& cell) {
  return std::clamp((cell.correlation - 0.55) / 0.35, 0.0, 1.0) *
         std::exp(-cell.colour_error * cell.colour_error / 0.04);
}

// What a landmark shows that a rival in the same place does not.
struct Lead {
  double agreement = 0;
  int cells = 0;
};

Lead LeadOver(const Likeness& own, const Likeness& rival) {
  Lead lead;
  const float reach = rival.cell_pixels * rival.cell_pixels;
  for (const Cell& cell : own.cells) {
    float nearest = reach;
    double theirs = 0;
    bool shared = false;
    for (const Cell& other : rival.cells) {
      const float gap = (other.at - cell.at).dot(other.at - cell.at);
      if (gap < nearest) nearest = gap, theirs = Agreement(other);
      shared |= other.outcome == Likeness::kMatched && gap < 0.6F * reach;
    }
    lead.agreement += Agreement(cell) - theirs;
    lead.cells += cell.outcome == Likeness::kMatched && !shared ? 1 : 0;
  }
  return lead;
}

// Whatever hides a landmark comes in from its edge. A wrong colour amid matched cells is other print.
double EnclosedColourError(const Likeness& likeness) {
  std::vector<cv::Point2f> hull;
  for (const Cell& cell : likeness.cells) {
    if (cell.outcome == Likeness::kMatched) hull.push_back(cell.at);
  }
  cv::Vec2d sum(0.6, 3);
  if (hull.size() >= 3) cv::convexHull(std::vector(hull), hull);
  for (const Cell& cell : likeness.cells) {
    if (hull.size() >= 3 && cv::pointPolygonTest(hull, cell.at, false) > 0)
      sum += cv::Vec2d(std::min(0.6F, cell.colour_error), 1);
  }
  return sum[0] / sum[1];
}

// docs/landmarks.md says how the weights were chosen.
double LogOdds(const Candidate& candidate, const std::vector<Candidate>& all) {
  const Likeness& likeness = candidate.likeness;
  const double textured =
      std::ssize(likeness.cells) - likeness.Count(Likeness::kPlainKept) - likeness.Count(Likeness::kPlainLost) + 1.0;
  if (candidate.residual)
    return 4 * (likeness.Count(Likeness::kMatched) / textured - std::log(*candidate.residual) - 2.35);

  Lead lead = LeadOver(likeness, {});
  int rival_matches = 0;
  for (const Candidate& rival : all) {
    if (rival.sight.view->name == candidate.sight.view->name || !Overlap(rival.sight, candidate.sight)) continue;
    const Lead over = LeadOver(likeness, rival.likeness);
    lead = {std::min(lead.agreement, over.agreement), std::min(lead.cells, over.cells)};
    rival_matches = std::max(rival_matches, rival.matches);
  }
  const auto far_off = std::ranges::count_if(likeness.cells, [](const Cell& cell) {
    return cell.outcome == Likeness::kRecoloured && cell.colour_error > 0.35;
  });
  const double recoloured =
      static_cast<double>(far_off) / (likeness.Count(Likeness::kMatched) + likeness.Count(Likeness::kRecoloured) + 3);
  return std::asinh(lead.agreement / 3) + 0.7 * std::log1p(lead.cells) + 0.4 * std::log1p(rival_matches) -
         10.8 * EnclosedColourError(likeness) - 4.3 * recoloured + 2.5 * likeness.Count(Likeness::kHidden) / textured +
         2 * std::log(std::clamp(likeness.cell_pixels, 8.0F, 20.0F) / 12) - 2.65;
}

}  // namespace

std::vector<Sight> ChooseSights(const std::vector<Candidate>& candidates) {
  constexpr double kNameFrom = 0.6;
  std::vector<Sight> sights;
  std::vector<Sight> plain;
  for (const Candidate& candidate : candidates) {
    const double score = Probability(LogOdds(candidate, candidates));
    if (score >= kNameFrom) sights.emplace_back(candidate.sight).score = score;
    if (score > 0.75 && candidate.residual) plain.push_back(sights.back());
  }
  // The tip of a triangle looks like the whole, and less of it is hidden.

  std::erase_if(sights, [&](const Sight& part) {
    return std::ranges::any_of(plain, [&](const Sight& whole) {
      return whole.view == part.view && whole.Area() > 1.3 * part.Area() && Overlap(whole, part);
    });
  });
  KeepBest(sights, sights.size());
  return sights;
}

}  // namespace koalition
