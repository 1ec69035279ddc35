#pragma once

#include <string>
#include <vector>

#include "common/knowledge/node.h"
#include "common/places/place_model.h"

namespace koalition {

inline constexpr int kMaxSamplesInPart = 2000;
inline constexpr size_t kMaxLessonParts = 2000;  // Of one kind.

// Validates and decodes it, and scales its pictures down.
absl::StatusOr<Sample> FromProto(const v1::Sample& message);
v1::Sample ToProto(const Sample& sample);

// One record of a lesson.
struct LessonPart {
  RecordId id;
  v1::LessonBody body;
  std::string blob;  // Its hash.
  int64_t wall_millis = 0;
  bool from_robot = false;
  bool here = false;  // This node has the blob.
};

// By name, lesson and part.
std::vector<LessonPart> LessonParts(const Transaction& transaction, v1::ModelKind kind);

// Does nothing if this node has that part of that lesson already.
absl::Status WriteLessonPart(Transaction& transaction, v1::LessonBody body, const std::string& blob);

// The same, for samples of a place.
absl::Status WriteSamples(Node& node, const std::string& place, const std::string& lesson, uint32_t part,
                          const v1::SamplesBlob& samples, bool more = false);

}  // namespace koalition
