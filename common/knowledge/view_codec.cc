#include "common/knowledge/view_codec.h"

#include <cstring>
#include <opencv2/core.hpp>

#include "absl/strings/match.h"
#include "common/base/worker.h"
#include "common/journal/record.h"
#include "common/vision/image_io.h"
#include "koalition/v1/tables.pb.h"

namespace koalition {
namespace {

constexpr int kMaxViews = 32;

absl::StatusOr<Cutout> DecodeCutout(const v1::ViewsBlob::View& view) {
  constexpr size_t kMaxPixels = size_t{kMaxCutoutSide} * kMaxCutoutSide;
  // Only these two decoders ever see what other nodes send.
  RETURN_IF_ERROR(Require(absl::StartsWith(view.picture(), "\xFF\xD8") && absl::StartsWith(view.mask(), "\x89PNG"),
                          "a view is not a JPEG with a PNG mask"));
  Cutout cutout;
  ASSIGN_OR_RETURN(cutout.picture, DecodeImage(view.picture(), kMaxPixels));
  ASSIGN_OR_RETURN(const cv::Mat mask, DecodeImage(view.mask(), kMaxPixels));
  RETURN_IF_ERROR(Require(mask.size() == cutout.picture.size() && std::max(mask.cols, mask.rows) <= kMaxCutoutSide,
                          "a view is too large, or its mask does not fit"));
  cv::extractChannel(mask, cutout.mask, 0);
  cutout.mask = cutout.mask > 127;
  RETURN_IF_ERROR(Require(view.keypoints().size() % kPackedKeypointBytes == 0 &&
                              view.keypoints().size() <= kMaxKeypoints * kPackedKeypointBytes,
                          "a view's features have a bad size"));
  return cutout;
}

absl::StatusOr<std::vector<Cutout>> DecodeInto(const std::string& blob, v1::ViewsBlob& parsed) {
  RETURN_IF_ERROR(ParseMessage(blob, parsed));
  RETURN_IF_ERROR(Require(parsed.views_size() > 0 && parsed.views_size() <= kMaxViews, "a sighting has 1 to ",
                          kMaxViews, " views"));
  std::vector<Cutout> cutouts;
  for (const v1::ViewsBlob::View& view : parsed.views()) {
    ASSIGN_OR_RETURN(cutouts.emplace_back(), DecodeCutout(view));
  }
  return cutouts;
}

}  // namespace

std::string EncodeViews(const std::vector<Cutout>& cutouts, const Profile& profile) {
  const size_t max_bytes = profile.max_view_bytes;
  v1::ViewsBlob blob;
  for (const Cutout& cutout : cutouts) blob.add_views()->set_mask(EncodeMask(cutout.mask));
  for (const int quality : {85, 75, 60, 40, 20, 5}) {
    for (int i = 0; i < cutouts.size(); ++i)
      blob.mutable_views(i)->set_picture(EncodeJpeg(cutouts[i].picture, quality));
    if (blob.ByteSizeLong() <= max_bytes * 3 / 4) break;
  }
  std::vector<std::string> features(cutouts.size());
  ParallelFor(cutouts.size(), [&](size_t i) {
    features[i] = PackKeypoints(DetectKeypoints(cutouts[i].picture, cutouts[i].mask, profile.max_keypoints));
  });
  constexpr size_t kFramingBytes = 8;
  for (int i = 0; i < cutouts.size(); ++i) {
    const size_t room = (max_bytes - std::min(max_bytes, blob.ByteSizeLong() + kFramingBytes)) / (cutouts.size() - i);
    blob.mutable_views(i)->set_keypoints(features[i].substr(0, room - room % kPackedKeypointBytes));
  }
  return blob.SerializeAsString();
}

absl::StatusOr<std::vector<Cutout>> DecodeCutouts(const std::string& blob) {
  v1::ViewsBlob parsed;
  return DecodeInto(blob, parsed);
}

absl::StatusOr<Views> DecodeViews(const std::string& blob) {
  v1::ViewsBlob parsed;
  ASSIGN_OR_RETURN(const std::vector<Cutout> cutouts, DecodeInto(blob, parsed));
  Views views(cutouts.size());
  std::vector<absl::Status> faults(cutouts.size());
  ParallelFor(cutouts.size(), [&](size_t i) {
    try {
      views[i] = MakeView(cutouts[i], 0);
      views[i].keypoints = UnpackKeypoints(parsed.views(static_cast<int>(i)).keypoints());
    } catch (const cv::Exception& error) {
      faults[i] = absl::InvalidArgumentError("a view cannot be described: " + error.err);
    }
  });
  for (const absl::Status& fault : faults) RETURN_IF_ERROR(fault);
  return views;
}

std::string PackFeatures(const Views& views) {
  v1::FeaturesRow row;
  for (const View& view : views) {
    v1::FeaturesRow::View& packed = *row.add_views();
    packed.set_width(view.size.width);
    packed.set_height(view.size.height);
    packed.set_cues(&static_cast<const GlobalCues&>(view.cues), sizeof(GlobalCues));
    packed.set_patches(view.cues.patches.data(), view.cues.patches.size());
    packed.set_keypoints(PackKeypoints(view.keypoints));
  }
  return row.SerializeAsString();
}

Views UnpackFeatures(const std::string& packed) {
  const auto row = Parsed<v1::FeaturesRow>(packed);
  Views views;
  for (const v1::FeaturesRow::View& stored : row.views()) {
    if (stored.cues().size() != sizeof(GlobalCues)) continue;
    GlobalCues cues{};
    std::memcpy(&cues, stored.cues().data(), sizeof cues);
    views.push_back({cv::Size(static_cast<int>(stored.width()), static_cast<int>(stored.height())),
                     UnpackKeypoints(stored.keypoints()),
                     Cues{cues, {stored.patches().begin(), stored.patches().end()}}});
  }
  return views;
}

// For each view: its signature, a number, and that many codes.
std::string PackSummary(const Views& views) {
  std::string packed;
  for (const View& view : views) {
    const std::vector<DescriptorCode> codes = Codes(view.keypoints);
    packed.append(reinterpret_cast<const char*>(&view.cues.signature), sizeof(Signature));
    packed += EncodeNumber(codes.size());
    packed.append(reinterpret_cast<const char*>(codes.data()), codes.size() * sizeof(DescriptorCode));
  }
  return packed;
}

void UnpackSummary(absl::string_view packed, KnownSighting& sighting) {
  const auto take = [&](void* target, size_t size) {
    packed.remove_prefix(packed.copy(static_cast<char*>(target), size));
  };
  while (packed.size() >= sizeof(Signature) + 8) {
    take(&sighting.signatures.emplace_back(), sizeof(Signature));
    auto& codes = sighting.codes.emplace_back(std::min<uint64_t>(DecodeNumber(packed), kMaxKeypoints));
    packed.remove_prefix(8);
    take(codes.data(), codes.size() * sizeof(DescriptorCode));
  }
  sighting.signatures.shrink_to_fit();
}

}  // namespace koalition
