#pragma once

#include "common/base/status.h"
#include "common/places/labelled.h"
#include "koalition/v1/types.pb.h"

namespace koalition {

// Reads the files, and leaves their decoding to whoever gets the sample.
inline absl::StatusOr<v1::Sample> ReadSample(const Labelled& item) {
  v1::Sample sample;
  if (!item.file.colour.empty()) {
    ASSIGN_OR_RETURN(*sample.mutable_image(), ReadFile(item.file.colour, kMaxImageBytes));
  }
  if (!item.file.depth.empty()) {
    ASSIGN_OR_RETURN(*sample.mutable_depth(), ReadFile(item.file.depth, kMaxImageBytes));
  }
  if (item.objects) sample.mutable_objects()->Assign(item.objects->begin(), item.objects->end());
  sample.set_objects_known(item.objects.has_value());
  return sample;
}

}  // namespace koalition
