#pragma once

#include "common/knowledge/node.h"
#include "common/vision/view.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// "confused by shape", and so on.
std::string VerdictName(v1::VerdictKind kind);

// Empty if the node lacks the sighting's views.
std::vector<Cutout> LoadCutouts(Node& node, const std::string& sighting_id);

// Up to `count` of the concept's views, evenly spread.
std::vector<Cutout> SomeCutouts(Node& node, const v1::Concept& described, size_t count);

// JPEGs; empty if there is nothing to draw.
std::string DrawConcept(Node& node, const v1::Concept& described);
std::string DrawThumbnail(Node& node, const v1::Concept& described);
std::string DrawConfusions(Node& node, const v1::ListConfusionsResponse& confusions);
std::string DrawMatches(Node& node, const v1::Confusion& confusion);
// A PNG.
std::string DrawSilhouette(Node& node, const v1::Concept& described);

}  // namespace koalition
