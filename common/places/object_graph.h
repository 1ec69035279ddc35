#pragma once

#include <string>
#include <vector>

#include "common/places/place_model.h"

namespace koalition {

// Places from the objects in sight: naive Bayes, with a graph that says which place to try first.

// How many of each object of a sorted vocabulary are in sight, whatever the case of their names. Empty if unknown.
cv::Mat1f CountObjects(const Sample& sample, const std::vector<std::string>& vocabulary);

// Sets the vocabulary, to the 256 commonest objects at most, and the matrix "shares": for each object and place, the
// share of that place's samples that have the object.
void LearnShares(const std::vector<Example>& examples, ModelParts& parts);

class ObjectGraph {
 public:
  explicit ObjectGraph(const cv::Mat1f& shares);

  // The place with the largest product of the objects' standard values; of equals, the first. `counts` is a row from
  // CountObjects. With `filter` it reads fewer values, for the same answer.
  PlaceAnswer Classify(const cv::Mat1f& counts, bool filter) const;

  // Each object's shares, scaled to sum to 1.
  const cv::Mat1f& standard_values() const { return values_; }

  // A picture of the links from objects to their likeliest places.
  cv::Mat Draw(const std::vector<std::string>& objects, const std::vector<std::string>& places) const;

 private:
  cv::Mat1f values_;
  std::vector<int> links_;  // -1 for an object that no place has.
};

}  // namespace koalition
