#include "team/demo.h"

#include "absl/strings/str_join.h"
#include "common/api/concept_queries.h"
#include "common/api/pictures.h"
#include "common/concepts/recognition.h"
#include "common/vision/drawing.h"

namespace koalition {
namespace {

constexpr size_t kObjects = 12;
constexpr int kTestsPerObject = 8;

uint64_t ObjectSeed(uint64_t seed, size_t object) { return seed * 1000 + object; }
uint64_t CameraSeed(uint64_t seed, size_t robot) { return seed * 1000 + 900 + robot; }

absl::StatusOr<std::vector<v1::Concept>> Concepts(Node& node) {
  return node.Read([](Transaction& transaction) {
    const v1::ListConceptsResponse page = ListConcepts(transaction.tables, {});
    return std::vector<v1::Concept>(page.concepts().begin(), page.concepts().end());
  });
}

// The percentage of test pictures for which the robot names a concept of the right object.
absl::StatusOr<double> Accuracy(Node& node, uint64_t seed) {
  ASSIGN_OR_RETURN(const std::vector<v1::Concept> concepts, Concepts(node));
  std::map<std::string, uint64_t> object_of;
  for (const v1::Concept& known : concepts) {
    const v1::Sighting& first = known.sightings(0);
    const size_t robot = std::ranges::find(kDemoRobots, first.robot()) - kDemoRobots.begin();
    object_of[known.id()] = DemoPasses(seed, robot)[PassOfFrame(first.first_frame())].object_seed;
  }
  DrawnCamera camera(CameraSeed(seed, kDemoRobots.size()));
  int right = 0;
  for (size_t i = 0; i < kObjects; ++i) {
    const DrawnObject object(ObjectSeed(seed, i));
    for (int test = 0; test < kTestsPerObject; ++test) {
      const cv::Mat picture = camera.Shoot(&object, 360.0 * test / kTestsPerObject + 5);
      const std::vector<Detection> found =
          RecognizePicture(picture, node.classifier(), node.profile(), *node.library(), CueChoice::kAll);
      if (!found.empty() && found[0].recognition.match &&
          object_of[found[0].recognition.match->id] == ObjectSeed(seed, i))
        ++right;
    }
  }
  return std::round(1000.0 * right / (kObjects * kTestsPerObject)) / 10;
}

Strip ConceptStrip(Node& node, const v1::Concept& known) {
  constexpr size_t kShown = 5;
  std::vector<std::string> robots;
  std::vector<Cutout> all;
  for (const v1::Sighting& sighting : known.sightings()) {
    robots.push_back(sighting.robot());
    for (Cutout& cutout : LoadCutouts(node, sighting.id())) all.push_back(std::move(cutout));
  }
  Strip strip{absl::StrCat(known.id(), "  seen by ", absl::StrJoin(robots, ", "))};
  for (size_t i = 0; i < std::min(kShown, all.size()); ++i)
    strip.cutouts.push_back(all[i * all.size() / std::min(kShown, all.size())]);
  return strip;
}

}  // namespace

std::vector<Pass> DemoPasses(uint64_t seed, size_t robot) {
  std::vector<Pass> passes;
  for (size_t object = 0; object < kObjects; ++object) {
    const size_t turn = (robot + object) % kDemoRobots.size();
    const size_t robots = 1 + object / kDemoRobots.size() % kDemoRobots.size();
    if (turn < robots) passes.push_back({ObjectSeed(seed, object), 110.0 * static_cast<double>(turn)});
  }
  return passes;
}

std::unique_ptr<FrameSource> DemoSource(uint64_t seed, size_t robot) {
  return MakeTurntableSource(CameraSeed(seed, robot), DemoPasses(seed, robot));
}

absl::StatusOr<DemoResult> RunDemo(std::unique_ptr<Node> coordinator, CoordinatorOptions options, uint64_t seed) {
  RETURN_IF_ERROR(
      Require(coordinator->library()->concepts.empty(), "the demo needs a data folder that has no concepts yet"));
  std::vector<LocalTeam::Robot> robots;
  for (size_t i = 0; i < kDemoRobots.size(); ++i) robots.push_back({kDemoRobots[i], DemoSource(seed, i)});
  ASSIGN_OR_RETURN(const auto team, LocalTeam::Start(std::move(coordinator), std::move(options), std::move(robots)));
  RETURN_IF_ERROR(team->Watch([](int64_t, int64_t) {}));
  DemoResult result{.objects = kObjects};
  for (const std::unique_ptr<Agent>& agent : team->agents()) {
    v1::RobotAccuracy& accuracy = result.accuracies.emplace_back();
    accuracy.set_robot(agent->node().author().name);
    ASSIGN_OR_RETURN(const double alone, Accuracy(agent->node(), seed));
    accuracy.set_alone(alone);
  }
  RETURN_IF_ERROR(team->Agree());
  for (size_t i = 0; i < kDemoRobots.size(); ++i) {
    ASSIGN_OR_RETURN(const double together, Accuracy(team->agents()[i]->node(), seed));
    result.accuracies[i].set_team(together);
  }
  Node& node = team->coordinator().node();
  ASSIGN_OR_RETURN(const std::vector<v1::Concept> concepts, Concepts(node));
  RETURN_IF_ERROR(Require(!concepts.empty(), "the team learned nothing"));
  std::vector<Strip> strips;
  strips.reserve(concepts.size());
  for (const v1::Concept& known : concepts) strips.push_back(ConceptStrip(node, known));
  result.concepts = concepts.size();
  result.picture = ContactSheet(strips, 3);
  return result;
}

}  // namespace koalition
