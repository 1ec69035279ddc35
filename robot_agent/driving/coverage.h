#pragma once

#include <map>
#include <utility>

#include "common/motion/floor_map.h"
#include "koalition/v1/sync.pb.h"

namespace koalition {

// Tells teammates what this robot has covered. Nothing is acknowledged: each report has the tiles that changed lately
// and a few of the others in turn, so a robot that was out of contact catches up.
class CoverageTeller {
 public:
  void AddTiles(const FloorMap& map, v1::Teammate& share);

 private:
  struct Told {
    uint64_t covered = 0;
    uint64_t blocked = 0;
    int urgency = 0;
  };

  std::map<std::pair<int, int>, Told> tiles_;
};

// Marks what a teammate has covered.
void TakeTiles(const v1::Teammate& share, FloorMap& map);

}  // namespace koalition
