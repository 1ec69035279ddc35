#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/concepts/classifier.h"

namespace koalition {

// Adds what positions say to a judgement by looks. A sighting in the spot where a concept was seen is that object if it
// is recognised as it, even from a side that the concept lacks, and is confused with it if only its colours agree.
// Objects get moved, but look-alikes are likelier, so a concept that was only ever seen elsewhere needs a surer match.
Judgement WeighSpots(Judgement judgement, const Whereabouts& whereabouts, const std::vector<Cutout>& cutouts,
                     const Classifier& classifier, const Library& library, const std::set<std::string>& others);

// The concepts that have been seen in that spot, each with such a sighting.
using AtSpot = std::pair<std::shared_ptr<const Concept>, std::string>;
std::vector<AtSpot> ConceptsAt(const Whereabouts& whereabouts, const Library& library);

}  // namespace koalition
