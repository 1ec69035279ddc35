#pragma once

#include <set>

#include "team/simulation.h"

namespace koalition {

// The map with the robots' trails, beside each robot's camera. `learned` says which objects have a concept.
cv::Mat DrawOverview(const Simulation& simulation, const std::set<int>& learned);

}  // namespace koalition
