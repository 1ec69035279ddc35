#include "robot_agent/driving/coverage.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace koalition {
namespace {

constexpr int kTileCells = 16;  // Each bit stands for two by two of the map's cells.
constexpr int kMaxTiles = 48;
constexpr int kRepeatedTiles = 8;
constexpr int kChanged = 1'000'000;

// Calls `visit` with each of the map's cells in a tile, and its bit.
template <typename Map, typename Visit>
void ForCells(Map& map, cv::Point tile, Visit visit) {
  for (int y = 0; y < kTileCells; ++y) {
    for (int x = 0; x < kTileCells; ++x) {
      if (auto* cell = map.Find(tile * kTileCells + cv::Point(x, y))) visit(*cell, uint64_t{1} << (y / 2 * 8 + x / 2));
    }
  }
}

}  // namespace

void CoverageTeller::AddTiles(const FloorMap& map, v1::Teammate& share) {
  const cv::Rect bounds = map.bounds();
  std::vector<std::pair<int, std::pair<int, int>>> order;
  for (int y = cvFloor(1.0 * bounds.y / kTileCells); y * kTileCells < bounds.br().y; ++y) {
    for (int x = cvFloor(1.0 * bounds.x / kTileCells); x * kTileCells < bounds.br().x; ++x) {
      Told now;
      ForCells(map, {x, y}, [&](const FloorMap::Cell& cell, uint64_t bit) {
        if (cell.covered) now.covered |= bit;
        if (cell.blocked()) now.blocked |= bit;
      });
      if ((now.covered | now.blocked) == 0) continue;
      Told& told = tiles_[{x, y}];
      now.urgency = told.urgency + (told.covered != now.covered || told.blocked != now.blocked ? kChanged : 1);
      told = now;
      order.push_back({now.urgency, {x, y}});
    }
  }
  std::ranges::sort(order, std::greater());
  int repeated = 0;
  for (const auto& [urgency, key] : order) {
    if (share.tiles_size() == kMaxTiles || (urgency < kChanged / 2 && ++repeated > kRepeatedTiles)) break;
    Told& told = tiles_[key];
    told.urgency = urgency >= kChanged ? kChanged / 2 : 0;  // A change is told twice.
    v1::Teammate::Tile& tile = *share.add_tiles();
    tile.set_x(key.first);
    tile.set_y(key.second);
    tile.set_covered(told.covered);
    tile.set_blocked(told.blocked);
  }
}

void TakeTiles(const v1::Teammate& share, FloorMap& map) {
  for (const v1::Teammate::Tile& tile : share.tiles()) {
    const cv::Point at(tile.x(), tile.y());
    if (!IsSound(Point(at) * kTileCells * FloorMap::kCellMeters)) continue;
    map.Include(Grown({at * kTileCells, cv::Size(kTileCells, kTileCells)}, 10));
    ForCells(map, at, [&](FloorMap::Cell& cell, uint64_t bit) {
      cell.team_covered |= (tile.covered() & bit) != 0;
      cell.team_blocked |= (tile.blocked() & bit) != 0;
    });
  }
}

}  // namespace koalition
