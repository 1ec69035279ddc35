#include "common/knowledge/library_index.h"

#include <algorithm>

#include "common/concepts/long_list.h"
#include "common/knowledge/motion_codec.h"
#include "common/knowledge/view_codec.h"

namespace koalition {
namespace {

constexpr size_t kCacheBytes = 96 << 20;

std::shared_ptr<const KnownSighting> ReadSighting(const Tables& tables, const RecordId& id) {
  KnownSighting sighting{
      .id = id, .whereabouts = FromProto(tables.Sighting(id).value_or(v1::SightingRow()).body().whereabouts())};
  UnpackSummary(tables.Summary(id), sighting);
  return std::make_shared<KnownSighting>(std::move(sighting));
}

}  // namespace

LibraryIndex::LibraryIndex(std::function<std::string(const RecordId&)> read_features)
    : read_features_(std::move(read_features)) {}

LibraryIndex::Update LibraryIndex::Prepare(const Tables& tables, const std::set<RecordId>& roots) const {
  const std::lock_guard lock(mutex_);
  Update update;
  for (const RecordId& root : roots) {
    const v1::ConceptRow row = tables.Concept(root).value_or(v1::ConceptRow());
    const auto before = concepts_.find(root);
    static const Concept none;
    const Concept& old = before == concepts_.end() ? none : *before->second;
    Concept known{.id = ConceptId(root), .name = row.name(), .ignored = row.ignored()};
    for (const RecordId& id : row.sightings()) {
      const auto kept = std::ranges::find(old.sightings, id, &KnownSighting::id);
      auto sighting = kept != old.sightings.end() ? *kept : ReadSighting(tables, id);
      if (!sighting->signatures.empty()) known.sightings.push_back(std::move(sighting));
    }
    if (known.sightings == old.sightings && known.name == old.name && known.ignored == old.ignored) continue;
    std::vector<Signature> signatures;
    for (const auto& sighting : known.sightings)
      signatures.insert(signatures.end(), sighting->signatures.begin(), sighting->signatures.end());
    known.sketches = Sketch(signatures);
    update[root] = known.sightings.empty() ? nullptr : std::make_shared<Concept>(std::move(known));
  }
  return update;
}

void LibraryIndex::Apply(const Update& update, const std::set<RecordId>& removed_sightings) {
  const std::lock_guard lock(mutex_);
  for (const auto& [root, known] : update) {
    if (const auto old = concepts_.extract(root); old && !known) {
      for (const auto& sighting : old.mapped()->sightings) Evict(sighting->id);
    }
    if (known) concepts_.emplace(root, known);
    library_.reset();
  }
  for (const RecordId& id : removed_sightings) Evict(id);
}

std::set<RecordId> LibraryIndex::AllRoots(const Tables& tables) const {
  std::set<RecordId> roots;
  for (const v1::ConceptRow& row : tables.Concepts()) roots.insert(row.sightings(0));
  const std::lock_guard lock(mutex_);
  for (const auto& [root, known] : concepts_) roots.insert(root);
  return roots;
}

std::shared_ptr<const Library> LibraryIndex::library() {
  const std::lock_guard lock(mutex_);
  if (library_) return library_;
  Library library{.load = [this](const RecordId& id) { return Load(id); }};
  library.concepts.reserve(concepts_.size());
  for (const auto& [root, known] : concepts_) library.concepts.push_back(known);
  return library_ = std::make_shared<Library>(std::move(library));
}

std::shared_ptr<const Views> LibraryIndex::Load(const RecordId& id) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto hit = cached_.find(id); hit != cached_.end()) {
      recent_.splice(recent_.begin(), recent_, hit->second);
      return hit->second->views;
    }
  }
  const std::string packed = read_features_(id);
  auto views = std::make_shared<const Views>(UnpackFeatures(packed));
  const std::lock_guard lock(mutex_);
  if (views->empty() || cached_.contains(id)) return views;
  recent_.push_front({id, views, packed.size()});
  cached_[id] = recent_.begin();
  cached_bytes_ += packed.size();
  while (cached_bytes_ > kCacheBytes) Evict(RecordId(recent_.back().id));
  return views;
}

void LibraryIndex::Evict(const RecordId& id) {
  const auto hit = cached_.find(id);
  if (hit == cached_.end()) return;
  cached_bytes_ -= hit->second->bytes;
  recent_.erase(hit->second);
  cached_.erase(hit);
}

}  // namespace koalition
