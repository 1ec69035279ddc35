#pragma once

#include "common/concepts/classifier.h"

namespace koalition {

// The method as published, flaws included, as a yardstick: one average silhouette and one bag of SIFT features for
// each concept (Palacios-García, Muñoz-Meléndez and Morales 2010).
std::unique_ptr<Classifier> MakePaperClassifier(const Profile& profile);

// The paper's verdict from each concept's `shape` and `texture`. It fuses with one concept at most.
Judgement JudgeByScores(std::vector<Comparison> comparisons, const std::set<std::string>& others);

}  // namespace koalition
