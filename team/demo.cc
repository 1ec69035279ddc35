#include "team/demo.h"

#include <opencv2/imgproc.hpp>

#include "absl/strings/str_join.h"
#include "common/api/concept_calls.h"
#include "common/api/pictures.h"
#include "common/concepts/recognition.h"
#include "common/vision/drawing.h"
#include "team/overview.h"

namespace koalition {
namespace {

constexpr size_t kObjects = 12;
constexpr int kTestsPerObject = 8;

// What the robot would know had it shared nothing.
Library OwnSightings(Node& node, const std::vector<v1::Concept>& concepts) {
  std::set<std::string> own;
  for (const v1::Concept& known : concepts) {
    for (const v1::Sighting& sighting : known.sightings()) {
      if (sighting.robot() == node.author().name) own.insert({sighting.id(), sighting.repeats()});
    }
  }
  const std::shared_ptr<const Library> whole = node.library();
  Library library{.load = whole->load};
  for (const auto& known : whole->concepts) {
    Concept part = *known;
    std::erase_if(part.sightings, [&](const auto& sighting) { return !own.contains(SightingId(sighting->id)); });
    if (!part.sightings.empty()) library.concepts.push_back(std::make_shared<Concept>(part));
  }
  return library;
}

// The percentage of test pictures for which the library names a concept of the right object.
double Accuracy(Node& node, const Library& library, const Scorer& scorer, uint64_t seed) {
  DrawnCamera camera(seed);
  int right = 0;
  for (int i = 0; i < kObjects; ++i) {
    const DrawnObject object = World::DrawObject(seed, i);
    for (int test = 0; test < kTestsPerObject; ++test) {
      const cv::Mat picture = camera.Shoot(&object, 360.0 * test / kTestsPerObject + 5);
      const std::vector<Detection> found =
          RecognizePicture(picture, node.classifier(), node.profile(), library, CueChoice::kAll);
      if (!found.empty() && found[0].recognition.match && scorer.object_of().at(found[0].recognition.match->id) == i)
        ++right;
    }
  }
  return std::round(1000.0 * right / (kObjects * kTestsPerObject)) / 10;
}

Strip ConceptStrip(Node& node, const v1::Concept& known) {
  constexpr size_t kShown = 5;
  std::set<std::string> robots;
  for (const v1::Sighting& sighting : known.sightings()) robots.insert(sighting.robot());
  return {absl::StrCat(known.id(), "  seen by ", absl::StrJoin(robots, ", ")), SomeCutouts(node, known, kShown)};
}

}  // namespace

absl::StatusOr<DemoResult> RunDemo(std::unique_ptr<Node> coordinator, const VerdictHandler& on_verdict, uint64_t seed) {
  constexpr double kMaxSeconds = 600;
  RETURN_IF_ERROR(Scorer::CheckEmpty(*coordinator));
  ASSIGN_OR_RETURN(const auto team,
                   Simulation::Start(std::move(coordinator),
                                     {.world = {.seed = seed, .objects = kObjects}, .on_verdict = on_verdict}));
  while (!team->Finished() && team->seconds() < kMaxSeconds) RETURN_IF_ERROR(team->Step());
  RETURN_IF_ERROR(team->Flush());
  Scorer scorer(*team);
  DemoResult result;
  ASSIGN_OR_RETURN(result.counts, scorer.Result());
  Node& node = team->coordinator();
  ASSIGN_OR_RETURN(const v1::ListConceptsResponse page, ListConcepts(node, {}));
  const std::vector<v1::Concept> concepts(page.concepts().begin(), page.concepts().end());
  RETURN_IF_ERROR(Require(!concepts.empty(), "the team learned nothing"));
  for (const Simulation::Member& member : team->members()) {
    Node& robot = member.robot->node();
    v1::RobotAccuracy& accuracy = result.accuracies.emplace_back();
    accuracy.set_robot(robot.author().name);
    accuracy.set_alone(Accuracy(robot, OwnSightings(robot, concepts), scorer, seed));
    accuracy.set_team(Accuracy(robot, *robot.library(), scorer, seed));
  }
  std::vector<Strip> strips;
  strips.reserve(concepts.size());
  for (const v1::Concept& known : concepts) strips.push_back(ConceptStrip(node, known));
  result.concepts = concepts.size();
  const cv::Mat sheet = ContactSheet(strips, 3);
  const cv::Mat map = DrawOverview(*team, scorer.learned());
  cv::resize(map, result.picture, {sheet.cols, map.rows * sheet.cols / map.cols});
  result.picture.push_back(sheet);
  return result;
}

}  // namespace koalition
