#include "common/knowledge/lessons.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/base/text.h"
#include "common/vision/image_io.h"

namespace koalition {

absl::StatusOr<Sample> FromProto(const v1::Sample& message) {
  Sample sample{.behaviours = {message.behaviours().begin(), message.behaviours().end()},
                .lines = {message.lines().begin(), message.lines().end()}};
  const bool survey = sample.behaviours.size() == kBehaviourBins && sample.lines.size() == kLineBins;
  RETURN_IF_ERROR(Require(survey || (sample.behaviours.empty() && sample.lines.empty()), "a survey has ",
                          kBehaviourBins, " behaviours and ", kLineBins, " lines"));
  RETURN_IF_ERROR(Require(message.objects_size() <= 1000, "a sample has at most 1,000 objects"));
  for (const std::string& name : message.objects()) RETURN_IF_ERROR(CheckName(name));
  if (message.objects_known() || !message.objects().empty())
    sample.objects.emplace(message.objects().begin(), message.objects().end());
  if (!message.image().empty()) {
    ASSIGN_OR_RETURN(const ReducedImage image, DecodeReduced(message.image(), 2 * kSampleSide));
    const cv::Mat& picture = image.picture;
    RETURN_IF_ERROR(Require(std::min(picture.cols, picture.rows) * 16 >= std::max({picture.cols, picture.rows, 256}),
                            "the picture is too small or too narrow"));
    sample.picture = Shrink(picture, kSampleSide);
  }
  if (!message.depth().empty()) {
    ASSIGN_OR_RETURN(const cv::Mat depth, DecodeDepth(message.depth()));
    sample.depth = ShrinkDepth(depth);
  }
  RETURN_IF_ERROR(
      Require(survey || sample.objects || !sample.picture.empty() || !sample.depth.empty(), "the sample is empty"));
  return sample;
}

v1::Sample ToProto(const Sample& sample) {
  v1::Sample message;
  if (!sample.picture.empty()) message.set_image(EncodeJpeg(sample.picture, 88));
  if (!sample.depth.empty()) message.set_depth(EncodePng(sample.depth));
  if (sample.objects) message.mutable_objects()->Assign(sample.objects->begin(), sample.objects->end());
  message.set_objects_known(sample.objects.has_value());
  for (const float count : sample.behaviours) message.add_behaviours(static_cast<uint32_t>(count));
  for (const float count : sample.lines) message.add_lines(static_cast<uint32_t>(count));
  return message;
}

std::vector<LessonPart> LessonParts(const Transaction& transaction, v1::ModelKind kind) {
  std::vector<LessonPart> parts;
  for (const RecordId& id : transaction.tables.OfKind(v1::Record::LESSON)) {
    const std::optional<Entry> entry = transaction.journal.Get(id);
    const auto body = Parsed<v1::LessonBody>(entry ? entry->record.body() : "");
    if (!entry || body.kind() != kind) continue;
    const std::string& hash = entry->record.blobs(0).hash();
    parts.push_back({id, body, hash, entry->record.wall_millis(), entry->origin.role() == v1::ROBOT,
                     transaction.journal.blobs().Has(hash)});
  }
  const auto key = [](const LessonPart& part) {
    return std::tuple(part.body.name(), part.body.lesson(), part.body.part());
  };
  std::ranges::stable_sort(parts, {}, key);
  return parts;
}

absl::Status WriteLessonPart(Transaction& transaction, v1::LessonBody body, const std::string& blob) {
  Journal& journal = transaction.journal;
  const bool coordinator = journal.author().role == v1::COORDINATOR;
  for (const RecordId& user : journal.blobs().Users(Sha256(blob))) {
    const std::optional<Entry> entry = journal.Get(user);
    if (!entry || entry->record.kind() != v1::Record::LESSON || entry->record.coordinators_only() != coordinator)
      continue;
    const auto other = Parsed<v1::LessonBody>(entry->record.body());
    // Its blob may have been lost with a disk.
    if (other.name() == body.name() && other.lesson() == body.lesson()) return journal.ReceiveBlob(blob);
  }
  const bool adopted = !body.teacher().empty();
  RETURN_IF_ERROR(Require(adopted || transaction.tables.OfKind(v1::Record::LESSON).size() < kMaxLessonParts,
                          "the team has ", kMaxLessonParts,
                          " parts of lessons, which is the limit; forget some first"));
  if (!adopted) body.set_teacher(journal.author().name);
  return journal.Write(v1::Record::LESSON, body, "", {blob}, coordinator).status();
}

absl::Status WriteSamples(Node& node, const std::string& place, const std::string& lesson, uint32_t part,
                          const v1::SamplesBlob& samples, bool more) {
  v1::LessonBody body;
  body.set_kind(v1::PLACES);
  body.set_name(place);
  body.set_lesson(lesson);
  body.set_part(part);
  body.set_more(more);
  body.set_samples(samples.samples_size());
  return node.Transact(
      [&](Transaction& transaction) { return WriteLessonPart(transaction, body, samples.SerializeAsString()); });
}

}  // namespace koalition
