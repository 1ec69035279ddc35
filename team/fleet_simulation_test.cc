// Runs the real journal, sync, judging and fusion code of a small fleet in one thread, through faults drawn from a
// seed. KOALITION_TEST_SEEDS sets how many seeds run, and KOALITION_TEST_FIRST_SEED where they start.

#include <opencv2/core.hpp>

#include "common/base/log.h"
#include "common/vision/image_io.h"
#include "concept_server/edits.h"
#include "concept_server/judge.h"
#include "robot_agent/learner.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

constexpr double kStepSeconds = 0.25;
constexpr int kStormSteps = 120;
constexpr int kObjects = 3;
constexpr int kSides = 5;

// Small pictures and no SIFT keep a seed quick. The last object is noise, which takes several pieces to send.
const std::vector<std::vector<Cutout>>& Cutouts() {
  static const auto cutouts = [] {
    std::vector<std::vector<Cutout>> made(kObjects + 1);
    for (int i = 0; i < kObjects * kSides; ++i) {
      const Cutout cutout = DrawCutout(i / kSides, 60.0 * (i % kSides));
      made[i / kSides].push_back({Shrink(cutout.picture, 40), Shrink(cutout.mask, 40) > 127});
    }
    cv::Mat noise(190, 190, CV_8UC3);
    cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
    made[kObjects] = {{noise, cv::Mat(noise.size(), CV_8U, cv::Scalar(255))}};
    return made;
  }();
  return cutouts;
}

// While `failing`, a transaction that writes is undone, as by a full disk or a power cut before the sync.
class FlakyStore : public MemoryStore {
 public:
  FlakyStore(const Disk& disk, const bool& failing) : MemoryStore(disk), failing_(failing) {}

  absl::Status Transact(const std::function<absl::Status()>& work) override {
    return MemoryStore::Transact([&] {
      RETURN_IF_ERROR(work());
      return failing_ && dirty() ? absl::InternalError("planned failure") : absl::OkStatus();
    });
  }

 private:
  const bool& failing_;
};

struct Machine {
  Author author;
  Disk disk = NewDisk();
  Disk backup = NewDisk();
  ManualClock clock;
  bool failing = false;
  std::set<RecordId> promised;  // What it has told a neighbour that it holds.
  std::unique_ptr<Node> node;
  std::unique_ptr<Learner> learner;
  std::unique_ptr<Judge> judge;
};

struct Link {
  struct End {
    Machine* machine = nullptr;
    std::unique_ptr<Session> session;
    uint64_t id = 0;
    std::multimap<double, v1::SyncMessage> arriving;
  };
  End ends[2];
};

class Fleet {
 public:
  explicit Fleet(uint64_t seed) : random_(seed) {
    profile_.max_keypoints = 0;
    const int coordinators = random_.Chance(0.25) ? 2 : 1;
    for (int i = 0; i < 4; ++i) {
      machines_[i].author = {absl::StrCat("node", i), i < coordinators ? v1::COORDINATOR : v1::ROBOT};
      Boot(machines_[i]);
    }
  }

  void Storm() {
    for (int step = 0; step < kStormSteps && !testing::Test::HasFailure(); ++step) {
      if (random_.Chance(0.12)) See(Pick());
      if (random_.Chance(0.2) && links_.size() < 5) Connect(Pick(), Pick());
      if (random_.Chance(0.04) && !links_.empty())
        links_.erase(std::next(links_.begin(), random_.Below(links_.size())));
      if (random_.Chance(0.06)) Edit(Pick());
      if (random_.Chance(0.08)) Mishap(Pick());
      Step(true);
    }
  }

  // A chain, so that records must be relayed.
  void Heal() {
    links_.clear();
    for (Machine& machine : machines_) {
      machine.failing = false;
      machine.clock.Advance(30);  // Past a coordinator's wait for verdicts from a neighbour that has gone.
    }
    const int first = random_.Below(4);
    for (int i = 0; i < 3; ++i) Connect(machines_[(first + i) % 4], machines_[(first + i + 1) % 4]);
    for (int quiet = 0, steps = 0; quiet < 12; ++steps) {
      ASSERT_LT(steps, 2000) << "the fleet never settles";
      quiet = Step(false) ? 0 : quiet + 1;
    }
  }

  void Check() {
    Node& first = *machines_[0].node;
    for (Machine& machine : machines_) {
      ExpectHolds(machine, machine.promised);
      ExpectHolds(machine, written_);
      EXPECT_TRUE(RecordIds(*machine.node) == RecordIds(first)) << machine.author.name << " has other records";
      EXPECT_TRUE(Digest(*machine.node) == Digest(first)) << machine.author.name << " has other concepts";
      EXPECT_EQ(Views(*machine.node), Views(first)) << machine.author.name;
      EXPECT_EQ(Skipped(*machine.node), 0);
    }
    std::set<RecordId> members;
    for (const v1::ConceptRow& row : ConceptRows(first)) {
      for (const RecordId& id : row.sightings())
        EXPECT_TRUE(members.insert(id).second) << "a sighting is in two concepts";
    }
    EXPECT_OK(Pick().node->Verify());
  }

 private:
  Machine& Pick() { return machines_[random_.Below(4)]; }

  static size_t Views(Node& node) {
    size_t views = 0;
    for (const auto& known : node.library()->concepts) {
      for (const auto& sighting : known->sightings) views += sighting->signatures.size();
    }
    return views;
  }

  static void ExpectHolds(Machine& machine, const std::set<RecordId>& ids) {
    const auto lacking = [&](Transaction& t) {
      return std::ranges::count_if(ids, [&](const RecordId& id) { return t.journal.Lacks(id); });
    };
    EXPECT_EQ(machine.node->Read(lacking).value(), 0) << machine.author.name << " lost acknowledged records";
  }

  void Boot(Machine& machine) {
    std::erase_if(
        links_, [&](const Link& link) { return link.ends[0].machine == &machine || link.ends[1].machine == &machine; });
    machine.failing = false;
    machine.learner.reset();
    machine.judge.reset();
    machine.node = Node::Open(std::make_unique<FlakyStore>(machine.disk, machine.failing),
                              {machine.author, &profile_, &machine.clock, &random_})
                       .value();
    if (machine.author.role == v1::ROBOT) machine.learner = std::make_unique<Learner>(*machine.node);
    if (machine.author.role == v1::COORDINATOR)
      machine.judge = std::make_unique<Judge>(*machine.node,
                                              Budget{.sightings = 3, .repeats = 1, .records_between_compactions = 4});
    ExpectHolds(machine, machine.promised);
  }

  // Only what another node has acknowledged must outlive a disk.
  void ReplaceDisk(Machine& machine, const MemoryStore::Contents& contents) {
    machine.promised.clear();
    written_.clear();
    for (Machine& other : machines_) {
      if (&other != &machine) written_.insert(other.promised.begin(), other.promised.end());
    }
    machine.disk = std::make_shared<MemoryStore::Contents>(contents);
    Boot(machine);
  }

  void Mishap(Machine& machine) {
    const int kind = random_.Below(12);
    if (kind < 3) Boot(machine);
    if (kind == 3 || kind == 4) machine.failing = !machine.failing;
    if (kind == 5) machine.clock.SetWallMillis(static_cast<int64_t>(random_.Uniform(-1e9, 4e12)));
    if (kind == 6) machine.clock.Advance(random_.Uniform(0, 100));  // A long pause.
    if (kind == 7 || kind == 8) *machine.backup = *machine.disk;
    if (kind == 9) ReplaceDisk(machine, *machine.backup);
    if (kind == 10) ReplaceDisk(machine, {});
    if (kind == 11 && &machine == &machines_[3]) {  // A cloned SD card.
      machine.author = machines_[2].author;
      ReplaceDisk(machine, *machines_[2].disk);
    }
  }

  void See(Machine& machine) {
    if (!machine.learner) return;
    NewSighting sighting{.track = ++tracks_, .last_frame = random_.Below(20)};
    const std::vector<Cutout>& sides = Cutouts()[random_.Chance(0.08) ? kObjects : random_.Below(kObjects)];
    const int first = random_.Below(sides.size());
    for (int i = first; i < std::min<int>(first + 2, sides.size()); ++i) sighting.cutouts.push_back(sides[i]);
    if (random_.Chance(0.15)) sighting.beside = {tracks_ - 1, tracks_ - 2};
    machine.learner->Submit(sighting);
    written_.merge(RecordIds(*machine.node));
  }

  void Edit(Machine& machine) {
    const std::vector<v1::ConceptRow> rows = ConceptRows(*machine.node);
    if (!machine.judge || rows.empty()) return;
    const auto any = [&] { return ConceptId(rows[random_.Below(rows.size())].sightings(0)); };
    const auto about = [&](auto request) { return request.set_concept_id(any()), request; };
    v1::UpdateConceptRequest update = about(v1::UpdateConceptRequest());
    random_.Chance(0.8) ? update.set_name(absl::StrCat("name", random_.Below(3))) : update.set_ignored(true);
    v1::MergeConceptsRequest merge;
    merge.add_concept_ids(any());
    merge.add_concept_ids(any());
    const int kind = random_.Below(4);
    if (kind == 0) UpdateConcept(*machine.node, update).IgnoreError();
    if (kind == 1) MergeConcepts(*machine.node, merge).IgnoreError();
    if (kind == 2) SplitConcept(*machine.node, about(v1::SplitConceptRequest())).IgnoreError();
    if (kind == 3) ForgetConcept(*machine.node, about(v1::ForgetConceptRequest())).IgnoreError();
    written_.merge(RecordIds(*machine.node));
  }

  void Connect(Machine& a, Machine& b) {
    if (&a == &b) return;
    Link& link = links_.emplace_back();
    for (const int side : {0, 1}) {
      Link::End& end = link.ends[side];
      end.machine = side == 0 ? &a : &b;
      end.id = end.machine->node->Read([](Transaction& t) { return t.sync.next_link; }).value();
      end.session = std::make_unique<Session>(*end.machine->node);
      end.session->Tick().IgnoreError();
    }
  }

  // Returns false if the link has ended.
  bool Carry(Link::End& end, Link::End& other, bool faults, bool& busy) {
    absl::Status status = end.session->Tick();
    while (!end.arriving.empty() && end.arriving.begin()->first <= now_) {
      status.Update(end.session->Receive(end.arriving.extract(end.arriving.begin()).mapped()));
    }
    EXPECT_TRUE(status.ok() || end.machine->failing) << status;
    for (const v1::SyncMessage& message : end.session->TakeOutgoing()) {
      busy |= !message.has_pull();
      const int copies = !faults ? 1 : random_.Chance(0.08) ? 0 : random_.Chance(0.1) ? 2 : 1;
      for (int i = 0; i < copies; ++i)
        other.arriving.emplace(now_ + (faults && random_.Chance(0.15) ? random_.Uniform(0, 4) : 0), message);
    }
    const auto note_promises = [&](Transaction& t) {
      for (const Journal::Slot& slot : t.journal.After(0, Store::kAll)) {
        if (t.sync.links.contains(end.id) && slot.position <= t.sync.links[end.id].acknowledged)
          other.machine->promised.insert(slot.id);
      }
      return absl::OkStatus();
    };
    end.machine->node->Transact(note_promises).IgnoreError();
    return status.ok();
  }

  // Returns whether anything happened.
  bool Step(bool faults) {
    now_ += kStepSeconds;
    bool busy = false;
    for (Machine& machine : machines_) {
      machine.clock.Advance(kStepSeconds);
      busy |= machine.learner ? machine.learner->Step() : machine.judge->Step().value_or(false);
    }
    links_.remove_if([&](Link& link) {
      return !Carry(link.ends[0], link.ends[1], faults, busy) || !Carry(link.ends[1], link.ends[0], faults, busy);
    });
    return busy;
  }

  SeededRandom random_;
  Profile profile_ = DefaultProfile();
  Machine machines_[4];
  std::list<Link> links_;
  std::set<RecordId> written_;  // Records that every node must end up with, or know to be retired.
  double now_ = 0;
  uint64_t tracks_ = 2;
};

int FromEnvironment(const char* name, int fallback) {
  return getenv(name) != nullptr ? std::stoi(getenv(name)) : fallback;
}

TEST(FleetSimulation, LosesNothingAcknowledgedAndAllNodesAgree) {
  SetLogLevel(LogLevel::kNone);
  const int first = FromEnvironment("KOALITION_TEST_FIRST_SEED", 1);
  for (int seed = first; seed < first + FromEnvironment("KOALITION_TEST_SEEDS", 200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Fleet fleet(seed);
    fleet.Storm();
    fleet.Heal();
    fleet.Check();
  }
}

}  // namespace
}  // namespace koalition
