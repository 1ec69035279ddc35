// Surveys a room, a corridor and a hall in each of some simulated buildings as lessons, and then in others as
// questions. Usage: surveys FIRST_SEED TAUGHT_BUILDINGS ASKED_BUILDINGS

#include "team/surveys.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <opencv2/ml.hpp>
#include <utility>
#include <vector>

#include "common/api/model_calls.h"
#include "common/journal/memory_store.h"
#include "common/places/place_cues.h"
#include "concept_server/publisher.h"

namespace koalition {

namespace {

using Disk = std::shared_ptr<MemoryStore::Contents>;

std::unique_ptr<Node> Open(const Disk& disk) {
  return Node::Open(std::make_unique<MemoryStore>(disk), {{"hub", v1::COORDINATOR}}).value();
}

// Returns how many answers were right.
int SurveyBuildings(const Disk& disk, int first, int count, bool teach) {
  int right = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const auto simulation =
        Simulation::Start(Open(disk), {.world = {.seed = seed, .objects = 0, .robots = 1}, .explore = ""}).value();
    SeededRandom random(seed);

    for (int kind = 0; kind < 3; ++kind)
      right +=
          SurveyRoom(*simulation, static_cast<RoomKind>(kind), teach, random).value().starts_with(kRoomKindNames[kind])
              ? 1
              : 0;
    Publisher(simulation->coordinator()).AdoptLessons().IgnoreError();
  }
  return right;
}

// The surveys' own samples, with their kinds.
std::vector<std::pair<v1::Sample, int>> Runs(Node& node) {
  return *node.Read([](Transaction& transaction) {
    std::vector<std::pair<v1::Sample, int>> runs;
    for (const LessonPart& part : LessonParts(transaction, v1::PLACES)) {
      const v1::Sample last = *Parsed<v1::SamplesBlob>(*transaction.journal.blobs().Get(part.blob)).samples().rbegin();
      if (!last.behaviours().empty())
        runs.emplace_back(last, std::ranges::find(kRoomKindNames, part.body.name()) - kRoomKindNames.begin());
    }
    return runs;
  });
}

void Run(int first, int taught, int asked) {
  const Disk lessons = std::make_shared<MemoryStore::Contents>();
  const Disk questions = std::make_shared<MemoryStore::Contents>();
  SurveyBuildings(lessons, first, taught, true);
  Publisher(*Open(lessons)).Update(v1::PLACES).IgnoreError();
  std::cout << "default: " << SurveyBuildings(lessons, first + taught, asked, false) << " of " << 3 * asked
            << std::endl;

  SurveyBuildings(questions, first + taught, asked, true);
  const auto node = Open(lessons);
  Publisher(*node).Update(v1::PLACES, "behaviour").IgnoreError();
  cv::Mat1f rows;
  std::vector<int> kinds;
  for (const auto& [sample, kind] : Runs(*node))
    rows.push_back(BehaviourCue(*FromProto(sample))), kinds.push_back(kind);
  const auto svm = cv::ml::SVM::create();
  svm->trainAuto(rows, cv::ml::ROW_SAMPLE, kinds, 3);
  int bayes = 0;
  int kernel = 0;
  for (const auto& [sample, kind] : Runs(*Open(questions))) {
    v1::ClassifyPlaceRequest request;
    *request.mutable_sample() = sample;
    bayes += ClassifyPlace(*node, request)->best() == kRoomKindNames[kind] ? 1 : 0;
    kernel += svm->predict(BehaviourCue(*FromProto(sample))) == static_cast<float>(kind) ? 1 : 0;
  }
  std::cout << "behaviour: " << bayes << "\nRBF SVM on its histograms: " << kernel << '\n';
}

}  // namespace

}  // namespace koalition

int main(int argc, char** argv) {
  if (argc != 4) return std::cerr << "usage: surveys FIRST_SEED TAUGHT_BUILDINGS ASKED_BUILDINGS\n", 2;
  cv::setNumThreads(0);
  koalition::Run(std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]));
}
