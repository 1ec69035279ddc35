#pragma once

#include <opencv2/core/utility.hpp>

#include "common/api/lookup.h"
#include "common/base/log.h"
#include "common/knowledge/view_codec.h"
#include "common/vision/image_io.h"
#include "concept_server/edits.h"
#include "concept_server/judge.h"
#include "robot_agent/learner.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {

// A coordinator's disk with records of most kinds, for the fuzzers to start from.
struct FuzzSample {
  Disk disk = NewDisk();
  std::vector<Entry> entries;
  std::string blob;
};

inline const FuzzSample& Sample() {
  static const FuzzSample sample = [] {
    SetLogLevel(LogLevel::kError);
    cv::setNumThreads(0);
    FuzzSample made;
    SeededRandom random(1);  // So that an input means the same in every run.
    const ManualClock clock;
    const auto hub =
        Node::Open(std::make_unique<MemoryStore>(made.disk), {{"hub", v1::COORDINATOR}, nullptr, &clock, &random})
            .value();
    const auto robot = Node::Open(std::make_unique<MemoryStore>(), {{"ada"}, nullptr, &clock, &random}).value();
    Learner learner(*robot);
    for (const int object : {1, 1, 2, 3}) {
      const Cutout cutout = DrawCutout(object, 0);
      const Cutout small{Shrink(cutout.picture, 32), Shrink(cutout.mask, 32) > 127};
      learner.Submit({.last_frame = random.Below(1000), .cutouts = {small}});
      made.blob = EncodeViews({small}, {.max_keypoints = 4, .max_view_bytes = 4000});
    }
    Sync(*hub, *robot).IgnoreError();
    Judge(*hub, Budget()).Step().IgnoreError();
    v1::UpdateConceptRequest naming;
    naming.set_concept_id(ConceptId(ConceptRows(*hub).front().sightings(0)));
    naming.set_name("mug");
    UpdateConcept(*hub, naming).IgnoreError();
    v1::ForgetConceptRequest forgetting;
    forgetting.set_concept_id(ConceptId(ConceptRows(*hub).back().sightings(0)));
    ForgetConcept(*hub, forgetting).IgnoreError();
    for (const RecordId& id : RecordIds(*hub))
      made.entries.push_back(*hub->Read([&](Transaction& t) { return t.journal.Get(id); }).value());
    return made;
  }();
  return sample;
}

// Reads decisions from the fuzzer's bytes. When they run out, each is 0.
struct Choices {
  std::string Take(size_t count) {
    std::string taken(rest.substr(0, count));
    rest.remove_prefix(taken.size());
    return taken;
  }
  size_t Below(size_t count) { return DecodeNumber(Take(count > 256 ? 2 : 1)) % count; }

  absl::string_view rest;
};

// Replaces up to three short stretches, and more often than not none.
inline std::string Mutated(std::string bytes, Choices& input) {
  for (int edits = static_cast<int>(input.Below(8)) - 4; edits > 0; --edits) {
    const size_t at = input.Below(bytes.size() + 1);
    const size_t removed = input.Below(5);
    bytes.replace(at, removed, input.Take(input.Below(2) == 0 ? removed : input.Below(32)));
  }
  return bytes;
}

}  // namespace koalition
