#pragma once

#include "common/concepts/library.h"

namespace koalition {

// The first, rough step of a search among many concepts. It reads only what stays in memory, a few bytes for each view.
// A small library is its own long list.

// Rows of kRowBytes: the layout in coarser cells, then the palette without brightness. Empty if any view is grey.
std::vector<uint8_t> Sketch(const std::vector<Signature>& signatures);

// The indices of the concepts that may be like any of these views.
std::vector<size_t> LongList(const std::vector<Signature>& signatures, const Library& library);

// The views that may show among a cluttered scene's features.
struct ListedView {
  size_t known;  // The index of its concept.
  const KnownSighting* sighting;
  size_t view;
};
std::vector<ListedView> LongList(const Keypoints& scene, const Library& library);

}  // namespace koalition
