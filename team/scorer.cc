#include "team/scorer.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "common/api/concept_calls.h"
#include "common/api/concept_queries.h"
#include "common/api/lookup.h"
#include "common/knowledge/motion_codec.h"

namespace koalition {

// The sighting says where the object lay from the robot, and the truth says where the robot was.
Scorer::Shown Scorer::Identify(const v1::Sighting& sighting) const {
  const Whereabouts seen = FromProto(sighting.whereabouts());
  const auto member = std::ranges::find(simulation_.members(), sighting.robot(), [](const Simulation::Member& each) {
    return each.robot->node().author().name;
  });
  if (!seen.object || member == simulation_.members().end()) return {};
  const auto miss = [&](const std::pair<Pose, Pose>& poses) {
    const Pose step = poses.first.StepTo(seen.robot);
    return Length(step.at) + std::abs(step.heading);
  };
  const Pose truth =
      std::ranges::min(std::span(member->poses).first(sighting.last_frame() + 1).subspan(sighting.first_frame()), {},
                       miss)
          .second;
  const Point local = seen.robot.ToLocal(*seen.object);
  const std::vector<Thing>& objects = simulation_.world().objects();
  for (int i = 0; i < objects.size(); ++i) {
    const Point real = truth.ToLocal(objects[i].pose.at);
    // Without depth the range is rough, but the bearing is not.
    const double slack = simulation_.world().options().depth ? 0.25 : 0.25 + 0.35 * Length(real);
    if (std::abs(real.cross(local)) < 0.18 * Length(local) && real.dot(local) > 0 &&
        std::abs(Length(real) - Length(local)) < slack)
      return {i, Length(objects[i].pose.at - *seen.object)};
  }
  return {};
}

absl::Status Scorer::Count() {
  return simulation_.coordinator().Transact([&](Transaction& transaction) {
    if (std::exchange(head_, transaction.journal.Head()) == transaction.journal.Head()) return absl::OkStatus();
    const Tables& tables = transaction.tables;
    learned_.clear();
    object_of_.clear();
    result_.set_junk(0);
    result_.set_misfused(0);
    for (const v1::ConceptRow& row : tables.Concepts()) {
      std::map<int, int> votes;
      for (const auto* ids : {&row.sightings(), &row.repeats()}) {
        for (const RecordId& id : *ids) {
          if (!shown_.contains(SightingId(id))) shown_[SightingId(id)] = Identify(DescribeSighting(tables, id));
          ++votes[shown_[SightingId(id)].object];
        }
      }
      const int object = std::ranges::max_element(votes, {}, [](const auto& vote) {
                           return std::pair(vote.second, vote.first);
                         })->first;
      object_of_[ConceptId(row.sightings(0))] = object;
      object < 0 ? result_.set_junk(result_.junk() + 1) : void(learned_.insert(object));
      if (votes.size() - votes.count(-1) > 1) result_.set_misfused(result_.misfused() + 1);
    }
    result_.set_learned(learned_.size());
    return absl::OkStatus();
  });
}

absl::Status Scorer::Watch() {
  RETURN_IF_ERROR(Count());
  ASSIGN_OR_RETURN(const std::vector<v1::Confusion> open, OpenConfusions(simulation_.coordinator()));
  for (const v1::Confusion& confusion : open) confusions_.emplace(confusion.sighting(), confusion.other().sighting());
  if (!result_.has_seconds_to_80_percent() && 5 * result_.learned() >= 4 * simulation_.world().objects().size())
    result_.set_seconds_to_80_percent(std::round(simulation_.seconds()));
  return absl::OkStatus();
}

void Scorer::CountConfusions(const Tables& tables) {
  int right = 0;
  int wrong = 0;
  for (const auto& [own, other] : confusions_) {
    const v1::Sighting sighting = DescribeSighting(tables, FindSighting(tables, own).value_or(""));
    for (const v1::Comparison& comparison : sighting.verdict().comparisons()) {
      if (comparison.sighting() != other || comparison.outcome() == "open") continue;
      ++(comparison.outcome().starts_with("merged") == (shown_[own].object == shown_[other].object) ? right : wrong);
    }
  }
  result_.set_confusions(confusions_.size());
  result_.set_settled_rightly(right);
  result_.set_settled_wrongly(wrong);
}

absl::StatusOr<v1::SimulationResult> Scorer::Result() {
  RETURN_IF_ERROR(Watch());
  RETURN_IF_ERROR(simulation_.coordinator().Transact(
      [&](Transaction& transaction) { return CountConfusions(transaction.tables), absl::OkStatus(); }));

  const auto ratio = [](double part, size_t whole) {
    return std::round(100 * part / static_cast<double>(std::max<size_t>(1, whole))) / 100;
  };
  double errors = 0;
  size_t located = 0;
  for (const auto& [id, shown] : shown_) errors += shown.error_meters, located += shown.object >= 0 ? 1 : 0;
  result_.set_position_error_meters(ratio(errors, located));
  result_.set_concepts_per_object(ratio(static_cast<double>(object_of_.size() - result_.junk()), result_.learned()));
  result_.set_objects(simulation_.world().objects().size());
  result_.set_collisions(simulation_.world().collisions());
  result_.set_wall_contacts(simulation_.world().wall_contacts());
  result_.set_seconds(std::round(simulation_.seconds()));
  return result_;
}

}  // namespace koalition
