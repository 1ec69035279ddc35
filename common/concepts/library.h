#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/motion/whereabouts.h"
#include "common/vision/view.h"

namespace koalition {

using Views = std::vector<View>;

// A sighting whose views this node holds.
struct KnownSighting {
  std::string id;
  std::vector<Signature> signatures;  // One for each view.
  Whereabouts whereabouts;
  std::vector<std::vector<DescriptorCode>> codes;  // For each view.
};

struct Concept {
  std::string id;
  std::string name;
  bool ignored = false;
  std::vector<std::shared_ptr<const KnownSighting>> sightings;  // In the order in which they were judged.
  std::vector<uint8_t> sketches;  // Of its views, from Sketch. With none, it is on every long list.
};

// By naming or ignoring one of two concepts differently, the operator has said that they differ.
inline bool MayBeOne(const Concept& a, const Concept& b) {
  return a.ignored == b.ignored && (a.name.empty() || b.name.empty() || a.name == b.name);
}

// The least of `distance` over the signatures of a concept's views.
template <typename Measure>
float LeastOverViews(const Concept& known, Measure distance) {
  float least = 9;
  for (const auto& sighting : known.sightings) {
    for (const Signature& signature : sighting->signatures) least = std::min(least, distance(signature));
  }
  return least;
}

// What a node knows at one moment. Immutable, so any thread may use it for as long as it likes.
struct Library {
  std::vector<std::shared_ptr<const Concept>> concepts;

  // Fetches a sighting's views. Never null, but empty if the sighting has been retired since.
  std::function<std::shared_ptr<const Views>(const std::string& sighting_id)> load;
  // Makes no long lists. It is the yardstick for those.
  bool exhaustive = false;
};

}  // namespace koalition
