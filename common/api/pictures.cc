#include "common/api/pictures.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/api/lookup.h"
#include "common/concepts/shape.h"
#include "common/knowledge/view_codec.h"
#include "common/vision/drawing.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

constexpr size_t kMaxStrips = 80;

std::string Draw(const std::vector<Strip>& strips, int columns) {
  return strips.empty() ? "" : EncodeJpeg(ContactSheet(strips, columns), 92);
}

// The four views of `own` that look most like one of `other`, nearest first.
std::vector<Cutout> MostAlike(const std::vector<Cutout>& own, const std::vector<Cutout>& other) {
  std::vector<Signature> signatures;
  signatures.reserve(other.size());
  for (const Cutout& cutout : other) signatures.push_back(Sign(cutout.picture, cutout.mask));
  std::multimap<float, Cutout> ranked;
  for (const Cutout& cutout : own) {
    const Signature signature = Sign(cutout.picture, cutout.mask);
    float least = 9;
    for (const Signature& each : signatures) least = std::min(least, Distance(signature, each));
    ranked.emplace(least, cutout);
  }
  std::vector<Cutout> chosen;
  for (auto entry = ranked.begin(); entry != ranked.end() && chosen.size() < 4; ++entry)
    chosen.push_back(entry->second);
  return chosen;
}

}  // namespace

std::string VerdictName(v1::VerdictKind kind) {
  if (kind == v1::VERDICT_KIND_UNSPECIFIED) return "not judged";
  return absl::StrReplaceAll(absl::AsciiStrToLower(v1::VerdictKind_Name(kind)), {{"_", " "}});
}

std::vector<Cutout> LoadCutouts(Node& node, const std::string& sighting_id) {
  const absl::StatusOr<std::string> blob = node.Read([&](Transaction& transaction) {
    const auto row = transaction.tables.Sighting(FindSighting(transaction.tables, sighting_id).value_or(""));
    return row ? transaction.journal.blobs().Get(row->blob()).value_or("") : "";
  });
  return DecodeCutouts(blob.value_or("")).value_or(std::vector<Cutout>());
}

std::string DrawConcept(Node& node, const v1::Concept& described) {
  std::vector<Strip> strips;
  for (const v1::Sighting& sighting : described.sightings()) {
    if (sighting.views() == 0 || strips.size() == kMaxStrips) continue;
    strips.push_back(
        {absl::StrFormat("%s  %s, frames %d-%d: %s", sighting.id(), sighting.robot(), sighting.first_frame(),
                         sighting.last_frame(), VerdictName(sighting.verdict().kind())),
         LoadCutouts(node, sighting.id())});
  }
  return Draw(strips, 1);
}

std::string DrawThumbnail(Node& node, const v1::Concept& described) {
  const std::vector<Cutout> cutouts = LoadCutouts(node, described.sightings(0).id());
  if (cutouts.empty()) return "";
  const Cutout& middle = cutouts[cutouts.size() / 2];
  cv::Mat picture(middle.picture.size(), CV_8UC3, cv::Scalar::all(255));
  middle.picture.copyTo(picture, middle.mask);
  return EncodeJpeg(picture, 92);
}

std::string DrawConfusions(Node& node, const v1::ListConfusionsResponse& confusions) {
  std::vector<Strip> strips;
  for (const v1::Confusion& confusion : confusions.confusions()) {
    if (strips.size() == kMaxStrips) break;
    const v1::Comparison& other = confusion.other();
    const std::vector<Cutout> left = LoadCutouts(node, confusion.sighting());
    const std::vector<Cutout> right = LoadCutouts(node, other.sighting());
    strips.push_back({absl::StrCat(confusion.concept_id(), " ", confusion.name()), MostAlike(left, right)});
    strips.push_back({absl::StrFormat("%s %s (%s, %.2f)", other.concept_id(), confusion.other_name(),
                                      VerdictName(other.kind()), other.score()),
                      MostAlike(right, left)});
  }
  return Draw(strips, 2);
}

std::vector<Cutout> SomeCutouts(Node& node, const v1::Concept& described, size_t count) {
  std::vector<Cutout> all;
  for (const v1::Sighting& sighting : described.sightings()) {
    if (sighting.views() > 0) std::ranges::move(LoadCutouts(node, sighting.id()), std::back_inserter(all));
  }
  count = std::min(count, all.size());
  std::vector<Cutout> chosen;
  for (size_t i = 0; i < count; ++i) chosen.push_back(all[i * all.size() / count]);
  return chosen;
}

std::string DrawMatches(Node& node, const v1::Confusion& confusion) {
  const std::vector<Cutout> others = LoadCutouts(node, confusion.other().sighting());
  const std::vector<Cutout> own = MostAlike(LoadCutouts(node, confusion.sighting()), others);
  if (own.empty() || others.empty()) return "";
  const Cutout other = MostAlike(others, {own[0]})[0];
  const Keypoints left = DetectKeypoints(own[0].picture, own[0].mask, node.profile().max_keypoints);
  const Keypoints right = DetectKeypoints(other.picture, other.mask, node.profile().max_keypoints);
  std::vector<std::pair<cv::Point2f, cv::Point2f>> lines;
  for (const Match& match : RatioMatches(NearestSearch(left.descriptors), right, 0.8))
    lines.emplace_back(left.points[match.query], right.points[match.known]);
  return EncodeJpeg(SideBySide(own[0], other, lines), 92);
}

std::string DrawSilhouette(Node& node, const v1::Concept& described) {
  std::vector<Cues> cues;
  for (const Cutout& cutout : SomeCutouts(node, described, 64)) cues.push_back(Describe(cutout.picture, cutout.mask));
  if (cues.empty()) return "";
  std::vector<const Silhouette*> silhouettes;
  for (const Cues& each : cues) silhouettes.push_back(&each.silhouette);
  return EncodePng(cv::Mat(AverageSilhouette(silhouettes), true).reshape(1, kSilhouetteSide));
}

}  // namespace koalition
