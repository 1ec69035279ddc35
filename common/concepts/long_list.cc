#include "common/concepts/long_list.h"

#include <bit>
#include <bitset>

namespace koalition {

namespace {

constexpr size_t kConcepts = 128;
constexpr size_t kViews = 96;
constexpr size_t kViewsOfOne = 4;  // So that one object in the scene does not crowd out the others.

// Without an instruction that not every x86 has, std::popcount is a call.
int DifferingBits(const DescriptorCode& a, const DescriptorCode& b) {
  uint64_t nibbles = 0;
  for (uint64_t bits : {a[0] ^ b[0], a[1] ^ b[1]}) {
    bits -= bits >> 1 & 0x5555555555555555;
    nibbles += (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  }
  return static_cast<int>(((nibbles & 0x0F0F0F0F0F0F0F0F) + (nibbles >> 4 & 0x0F0F0F0F0F0F0F0F)) * 0x0101010101010101 >>
                          56);
}

// Finds a scene's code that is near a given one, if the two agree in any sixteen bits that go together. Bits that
// many of the scene's codes share tell nothing, and are left out.
class CodeTable {
 public:
  explicit CodeTable(std::vector<DescriptorCode> codes) : codes_(std::move(codes)) {
    std::vector<uint8_t> counts(firsts_.size());
    for (size_t i = 0; i < codes_.size(); ++i) {
      for (size_t part = 0; part < kParts; ++part) {
        const size_t slot = Slot(codes_[i], part);
        if (counts[slot] == 0) firsts_[slot] = i;
        counts[slot] = std::min(counts[slot] + 1, kCommonFrom);
        (*used_)[slot] = counts[slot] < kCommonFrom;
      }
    }
  }

  // Its index and how many bits differ, which is 128 if none was found.
  std::pair<size_t, int> Nearest(const DescriptorCode& code) const {
    uint32_t parts = 0;
#pragma GCC unroll 8
    for (size_t part = 0; part < kParts; ++part) parts |= uint32_t{(*used_)[Slot(code, part)]} << part;
    std::pair<size_t, int> best(0, 128);
    for (; parts != 0; parts &= parts - 1) {
      const size_t index = firsts_[Slot(code, std::countr_zero(parts))];
      if (const int bits = DifferingBits(code, codes_[index]); bits < best.second) best = {index, bits};
    }
    return best;
  }

 private:
  static constexpr size_t kParts = 8;
  static constexpr int kCommonFrom = 8;

  // A part is one direction in each of SIFT's sixteen cells, because those bits depend on each other least.
  static size_t Slot(const DescriptorCode& code, size_t part) {
    const auto gather = [part](uint64_t half) {
      return (half >> part & 0x0101010101010101) * 0x0102040810204080 >> 56;
    };
    return part << 16 | gather(code[0]) << 8 | gather(code[1]);
  }

  std::vector<DescriptorCode> codes_;
  std::vector<uint16_t> firsts_ = std::vector<uint16_t>(kParts << 16);
  std::unique_ptr<std::bitset<kParts << 16>> used_ = std::make_unique<std::bitset<kParts << 16>>();  // It fits a cache.
};

}  // namespace

std::vector<uint8_t> Sketch(const std::vector<Signature>& signatures) {
  std::vector<uint8_t> rows;
  for (const Signature& signature : signatures) {
    if (signature.grey) return {};
    std::array<int, kRowBytes> sums{};
    for (int cell = 0; cell < 36; ++cell) {
      const int block = cell / 12 * 3 + cell % 6 / 2;  // Of 3x3, whose middle one is left out.
      for (int d = 0; d < 8 && block != 4; ++d) sums[(block - block / 5) * 8 + d] += signature.layout[cell * 8 + d];
    }
    for (size_t i = 0; i < signature.palette.size(); ++i) sums[64 + i % 64] += signature.palette[i];
    for (const int sum : sums) rows.push_back(std::min(255, sum / 2));
  }
  return rows;
}

std::vector<size_t> LongList(const std::vector<Signature>& signatures, const Library& library) {
  const auto& concepts = library.concepts;
  const std::vector<uint8_t> own =
      library.exhaustive || concepts.size() <= 2 * kConcepts ? std::vector<uint8_t>() : Sketch(signatures);
  std::vector<size_t> listed;
  std::vector<std::pair<int, size_t>> ranked;
  for (size_t i = 0; i < concepts.size(); ++i) {
    if (i + 16 < concepts.size()) {
      __builtin_prefetch(&concepts[i + 16]->sketches);
      const std::vector<uint8_t>& soon = concepts[i + 4]->sketches;
      for (size_t at = 0; at < soon.size(); at += 64) __builtin_prefetch(&soon[at]);
    }
    if (own.empty() || concepts[i]->sketches.empty()) {
      listed.push_back(i);
    } else {
      const auto [layout, palette] = LeastHalfDistances(own, concepts[i]->sketches);
      ranked.emplace_back(layout + 2 * palette, i);
    }
  }
  const auto end = ranked.begin() + static_cast<ptrdiff_t>(std::min(kConcepts, ranked.size()));
  std::ranges::nth_element(ranked, end);
  for (auto entry = ranked.begin(); entry != end; ++entry) listed.push_back(entry->second);
  return listed;
}

std::vector<ListedView> LongList(const Keypoints& scene, const Library& library) {
  constexpr int kNearBits = 22;
  std::vector<ListedView> all;
  for (size_t i = 0; i < library.concepts.size(); ++i) {
    for (const auto& sighting : library.concepts[i]->sightings) {
      for (size_t view = 0; view < sighting->signatures.size(); ++view) all.push_back({i, sighting.get(), view});
    }
  }
  if (library.exhaustive || all.size() <= 2 * kViews) return all;

  struct Hit {
    uint32_t view, feature;
    float weight;
  };
  std::vector<Hit> hits;
  std::vector<float> popularity(scene.size(), 1);
  std::vector<size_t> latest_view(scene.size(), all.size());
  const CodeTable table(Codes(scene));
  for (uint32_t i = 0; i < all.size(); ++i) {
    for (const DescriptorCode& code : all[i].sighting->codes[all[i].view]) {
      const auto [feature, bits] = table.Nearest(code);
      if (bits >= kNearBits || std::exchange(latest_view[feature], i) == i) continue;
      hits.push_back({i, static_cast<uint32_t>(feature), static_cast<float>(kNearBits - bits)});
      ++popularity[feature];
    }
  }
  // A feature that is like many others tells little.
  std::vector<std::pair<float, size_t>> ranked;
  for (const Hit& hit : hits) {
    if (ranked.empty() || ranked.back().second != hit.view) ranked.emplace_back(0, hit.view);
    ranked.back().first += hit.weight / std::sqrt(popularity[hit.feature]);
  }
  std::vector<ListedView> listed;
  std::ranges::make_heap(ranked);
  for (; !ranked.empty() && listed.size() < kViews; ranked.pop_back()) {
    std::ranges::pop_heap(ranked);
    const ListedView& next = all[ranked.back().second];
    if (std::ranges::count(listed, next.known, &ListedView::known) < kViewsOfOne) listed.push_back(next);
  }
  return listed;
}

}  // namespace koalition
