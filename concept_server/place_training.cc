#include "concept_server/place_training.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/api/model_calls.h"

namespace koalition {

namespace {

constexpr size_t kMaxExamples = 2000;
constexpr int kPieces = 5;

struct Lesson {
  std::vector<const LessonPart*> parts;
  size_t size = 0;
  int place = 0;
  std::vector<v1::Sample> samples;  // Those chosen.
};

std::vector<Lesson> Gather(const std::vector<LessonPart>& parts, std::vector<std::string>& places) {
  std::vector<Lesson> lessons;
  std::set<std::pair<std::string, std::string>> seen;  // Two coordinators may each have adopted a part.
  for (const LessonPart& part : parts) {
    if (!part.here || part.from_robot || !seen.emplace(part.body.name(), part.blob).second) continue;
    const bool new_place = places.empty() || places.back() != part.body.name();
    if (new_place) places.push_back(part.body.name());
    if (new_place || lessons.back().parts[0]->body.lesson() != part.body.lesson())
      lessons.push_back({.place = static_cast<int>(places.size()) - 1});
    lessons.back().parts.push_back(&part);
    lessons.back().size += part.body.samples();
  }
  return lessons;
}

// Long lessons are thinned evenly, so that a short one, such as a correction, always counts.
absl::Status ChooseSamples(Node& node, std::vector<Lesson>& lessons) {
  const auto total = [&](size_t most) {
    return std::accumulate(lessons.begin(), lessons.end(), size_t{0},
                           [&](size_t sum, const Lesson& lesson) { return sum + std::min(most, lesson.size); });
  };
  size_t most = kMaxExamples;
  while (most > 1 && total(most) > kMaxExamples) --most;
  std::set<std::pair<int, std::string>> pictures;  // A twin in another lesson would flatter the check.
  for (Lesson& lesson : lessons) {
    size_t index = 0;
    for (const LessonPart* part : lesson.parts) {
      ASSIGN_OR_RETURN(const auto blob, node.Read([&](Transaction& transaction) {
        return transaction.journal.blobs().Get(part->blob);
      }));
      const auto parsed = Parsed<v1::SamplesBlob>(blob.value_or(""));
      for (int i = 0; i < std::min<int64_t>(parsed.samples_size(), part->body.samples()); ++i, ++index) {
        const std::string& picture = parsed.samples(i).image();
        if (!picture.empty() && !pictures.emplace(lesson.place, Sha256(picture)).second) continue;
        // A survey's own sample is its last.
        if ((lesson.size - 1 - index) * most % lesson.size < most) lesson.samples.push_back(parsed.samples(i));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> TrainPlaceModel(Node& node, const std::vector<LessonPart>& parts,
                                                         const std::atomic<bool>& quitting, v1::ModelBody& body) {
  std::vector<std::string> places;
  std::vector<Lesson> lessons = Gather(parts, places);
  RETURN_IF_ERROR(ChooseSamples(node, lessons));
  std::vector<size_t> sizes(places.size());
  for (const Lesson& lesson : lessons) sizes[lesson.place] += lesson.samples.size();

  std::vector<Example> examples;
  std::vector<v1::ModelBody::Check> checks;
  int clips = 0;
  for (const Lesson& lesson : lessons) {
    v1::ModelBody::Check& check = checks.emplace_back();
    check.set_lesson(ShortId(lesson.parts[0]->body.name() + '\0' + lesson.parts[0]->body.lesson()));
    check.set_place(lesson.place);
    check.set_whole(3 * lesson.samples.size() <= 2 * sizes[lesson.place]);
    const int pieces = check.whole() ? 1 : kPieces;
    for (size_t i = 0; i < lesson.samples.size(); ++i) {
      examples.push_back({lesson.place, clips + static_cast<int>(i * pieces / lesson.samples.size()),
                          [&sample = lesson.samples[i], &quitting] {
                            return quitting ? Sample() : FromProto(sample).value_or(Sample());
                          }});
    }
    clips += pieces;
  }
  const absl::StatusOr<TrainedModel> trained = TrainPlaces(body.method(), places, examples);
  if (quitting) return absl::UnavailableError("the coordinator is stopping");
  RETURN_IF_ERROR(trained.status());

  auto best = trained->held_out.begin();
  for (size_t i = 0; i < lessons.size(); ++i) {
    const auto end = best + std::ssize(lessons[i].samples);
    checks[i].set_samples(end - best - std::count(best, end, -1));
    checks[i].set_right(std::count(best, end, lessons[i].place));
    if (checks[i].samples() > 0) *body.add_checks() = checks[i];
    best = end;
  }
  return EncodeParts(trained->parts, body);
}

std::string WhyWorse(const v1::ModelBody& model, const v1::ModelBody& in_use) {
  constexpr double kClearPoints = 15;
  std::map<std::string, v1::ModelBody::Check> earlier;
  for (const v1::ModelBody::Check& check : in_use.checks()) earlier[check.lesson()] = check;
  std::vector<v1::ModelBody::Check> before;
  std::vector<v1::ModelBody::Check> now;
  for (const v1::ModelBody::Check& check : model.checks()) {
    const auto same = earlier.find(check.lesson());
    // A lesson that is left out whole is a harder test than its own pieces were.
    if (same != earlier.end() && same->second.whole() == check.whole())
      before.push_back(same->second), now.push_back(check);
  }
  if (model.method() != in_use.method() || now.empty() || *MeanAccuracy(now) > *MeanAccuracy(before) - kClearPoints)
    return "";
  return absl::StrFormat(
      "it gets %.0f%% of the earlier lessons right, and version %d got %.0f%%; a new lesson may have the wrong place",
      *MeanAccuracy(now), in_use.version(), *MeanAccuracy(before));
}

}  // namespace koalition
