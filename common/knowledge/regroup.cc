#include "common/knowledge/regroup.h"

#include <algorithm>
#include <map>

#include "common/concepts/grouping.h"

namespace koalition {
namespace {

struct Member {
  RecordId id;
  v1::SightingRow row;
  std::optional<StoredVerdict> verdict;
  RecordId root;
};

class Neighbourhood {
 public:
  Neighbourhood(const Tables& tables, const std::set<RecordId>& seeds) {
    std::set<RecordId> seen = seeds;
    for (std::vector<RecordId> open(seeds.begin(), seeds.end()); !open.empty();) {
      const RecordId id = std::move(open.back());
      open.pop_back();
      if (std::optional<v1::SightingRow> row = tables.Sighting(id)) {
        members.push_back({id, *std::move(row), tables.Verdict(id)});
      } else if (std::optional<StoredEdit> edit = tables.Edit(id)) {
        edits.push_back(*std::move(edit));
      } else {
        continue;
      }
      for (RecordId& other : tables.Links(id)) {
        if (seen.insert(other).second) open.push_back(std::move(other));
      }
    }
    std::ranges::sort(members, {},
                      [](const Member& member) { return member.verdict ? member.verdict->rank : member.id; });
    std::ranges::sort(edits, std::greater(), &StoredEdit::rank);
    for (int i = 0; i < members.size(); ++i) {
      if (members[i].row.body().repeats_size() > 0) repeated_[members[i].id] = members[i].row.body().repeats(0);
      if (members[i].verdict && members[i].row.body().repeats().empty()) judged_[members[i].id] = i;
    }
  }

  // The index of a judged sighting that has views.
  std::optional<int> Find(const RecordId& id) const {
    const auto found = judged_.find(id);
    return found == judged_.end() ? std::nullopt : std::optional(found->second);
  }

  // The same, except that a repeat stands for the sighting whose views it matched.
  std::optional<int> FindViews(const RecordId& id) const {
    return Find(repeated_.contains(id) ? repeated_.at(id) : id);
  }

  // Strongest first: edits, newest first; then what was seen in one frame; then verdicts, oldest first.
  std::vector<Constraint> Constraints() const {
    std::vector<Constraint> constraints;
    for (const StoredEdit& edit : edits) {
      Constraint& constraint = constraints.emplace_back();
      for (const v1::EditBody::Group& group : edit.body.groups()) {
        std::vector<int>& items = constraint.groups.emplace_back();
        for (const RecordId& id : group.sightings()) {
          if (const std::optional<int> item = Find(id)) items.push_back(*item);
        }
      }
    }
    for (const Member& member : members) {
      for (const RecordId& id : member.row.body().beside()) {
        const std::optional<int> own = FindViews(member.id);
        const std::optional<int> other = FindViews(id);
        if (own && other) constraints.push_back({{{*own}, {*other}}});
      }
    }
    for (const Member& member : members) {
      const std::optional<int> own = Find(member.id);
      if (!own || !member.verdict) continue;
      for (const auto& comparison : member.verdict->body.comparisons()) {
        const std::optional<int> other = Find(comparison.sighting());
        if (other && comparison.kind() == v1::COINCIDENT) constraints.push_back({{{*own, *other}}});
      }
    }
    return constraints;
  }

  std::vector<Member> members;    // In the order in which they were judged.
  std::vector<StoredEdit> edits;  // Newest first.

 private:
  std::map<RecordId, int> judged_;
  std::map<RecordId, RecordId> repeated_;
};

// Most of what a settled team writes is repeats that can join or part nothing else. This puts each of those in its
// place without reading the rest of its concept, and returns the other seeds.
std::set<RecordId> PlacePlainRepeats(Tables& tables, const std::set<RecordId>& seeds, std::set<RecordId>& changed) {
  std::set<RecordId> others;
  std::map<RecordId, std::map<RecordId, v1::SightingRow>> by_root;
  for (const RecordId& id : seeds) {
    const v1::SightingRow row = tables.Sighting(id).value_or(v1::SightingRow());
    const bool plain = !row.body().repeats().empty() && row.body().beside().empty() &&
                       !tables.IsWaiting(Queue::kBeside, id) && tables.Links(id) == std::vector{row.body().repeats(0)};
    const v1::SightingRow target =
        (plain ? tables.Sighting(row.body().repeats(0)) : std::nullopt).value_or(v1::SightingRow());
    if (!target.root().empty() && target.body().repeats().empty() &&
        (row.root().empty() || row.root() == target.root())) {
      by_root[target.root()][id] = row;
    } else {
      others.insert(id);
    }
  }
  for (auto& [root, repeats] : by_root) {
    std::optional<v1::ConceptRow> known = tables.Concept(root);
    if (!known) {
      for (const auto& [id, row] : repeats) others.insert(id);
      continue;
    }
    std::vector<RecordId> order(known->repeats().begin(), known->repeats().end());
    std::erase_if(order, [&moved = repeats](const RecordId& id) { return moved.contains(id); });
    for (auto& [id, row] : repeats) {
      const std::optional<StoredVerdict> verdict = tables.Verdict(id);
      const RecordId wanted = verdict && !verdict->body.wants_views() ? root : "";
      const auto earlier = [&](const RecordId& other) {
        return tables.Verdict(other).value_or(StoredVerdict()).rank < verdict->rank;
      };
      if (!wanted.empty()) order.insert(std::find_if(order.rbegin(), order.rend(), earlier).base(), id);
      if (std::exchange(*row.mutable_root(), wanted) != wanted) tables.PutSighting(id, row);
    }
    if (std::ranges::equal(order, known->repeats())) continue;
    known->mutable_repeats()->Assign(order.begin(), order.end());
    tables.PutConcept(*known);
    changed.insert(root);
  }
  return others;
}

}  // namespace

void Regroup(Tables& tables, const std::set<RecordId>& seeds, std::set<RecordId>& changed) {
  Neighbourhood near(tables, PlacePlainRepeats(tables, seeds, changed));
  const std::vector<int> roots = Partition(static_cast<int>(near.members.size()), near.Constraints());
  std::map<RecordId, v1::ConceptRow> concepts;
  for (Member& member : near.members) {
    const std::optional<int> views = near.FindViews(member.id);
    if (!views || !member.verdict || member.verdict->body.wants_views()) continue;
    member.root = near.members[roots[*views]].id;
    v1::ConceptRow& row = concepts[member.root];
    member.row.body().repeats().empty() ? row.add_sightings(member.id) : row.add_repeats(member.id);
  }
  for (auto edit = near.edits.rbegin(); edit != near.edits.rend(); ++edit) {
    for (const v1::EditBody::Group& group : edit->body.groups()) {
      for (const RecordId& id : group.sightings()) {
        const std::optional<int> item = near.Find(id);
        if (!item || near.members[*item].root.empty()) continue;
        v1::ConceptRow& row = concepts[near.members[*item].root];
        if (edit->body.has_name()) row.set_name(edit->body.name());
        if (edit->body.has_ignored()) row.set_ignored(edit->body.ignored());
      }
    }
  }

  for (Member& member : near.members) {
    if (member.root == member.row.root()) continue;
    if (!member.row.root().empty() && !concepts.contains(member.row.root())) {
      tables.DeleteConcept(member.row.root());
      changed.insert(member.row.root());
    }
    member.row.set_root(member.root);
    tables.PutSighting(member.id, member.row);
  }
  for (const auto& [root, row] : concepts) {
    if (row.sightings().empty()) continue;
    tables.PutConcept(row);
    changed.insert(root);
  }
}

}  // namespace koalition
