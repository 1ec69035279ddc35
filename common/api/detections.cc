#include "common/api/detections.h"

#include <opencv2/imgproc.hpp>

#include "absl/strings/str_format.h"

namespace koalition {

v1::Detection ToProto(const Detection& detection) {
  v1::Detection result;
  if (const auto& match = detection.recognition.match) {
    result.set_concept_id(match->id);
    if (!match->name.empty()) result.set_name(match->name);
  }
  result.set_score(static_cast<float>(std::round(detection.recognition.score * 1e4) / 1e4));
  const cv::Rect box = cv::boundingRect(detection.outline);
  result.mutable_box()->set_x(box.x);
  result.mutable_box()->set_y(box.y);
  result.mutable_box()->set_width(box.width);
  result.mutable_box()->set_height(box.height);
  for (const cv::Point point : detection.outline) {
    result.add_outline(point.x);
    result.add_outline(point.y);
  }
  return result;
}

void Enlarge(v1::Detection& detection, int factor) {
  v1::Box& box = *detection.mutable_box();
  box.set_x(box.x() * factor);
  box.set_y(box.y() * factor);
  box.set_width(box.width() * factor);
  box.set_height(box.height() * factor);
  for (int32_t& value : *detection.mutable_outline()) value *= factor;
  for (float& value : *detection.mutable_corners()) value *= static_cast<float>(factor);
}

std::string DetectionName(const v1::Detection& detection) {
  if (detection.has_name()) return detection.name();
  return detection.has_concept_id() ? detection.concept_id() : "unknown";
}

Label ToLabel(const v1::Detection& detection) {
  Label label{.text = DetectionName(detection), .known = detection.has_concept_id() || detection.has_name()};
  if (label.known) absl::StrAppendFormat(&label.text, " %.2f", detection.score());
  for (int i = 0; i + 1 < detection.outline_size(); i += 2)
    label.outline.emplace_back(detection.outline(i), detection.outline(i + 1));
  return label;
}

}  // namespace koalition
