#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "common/base/random.h"

namespace koalition {

enum class RoomKind { kRoom, kCorridor, kHall };
inline constexpr std::array<const char*, 3> kRoomKindNames = {"room", "corridor", "hall"};

// How one room looks. The textures repeat, and their sides are powers of two.
struct Decor {
  static constexpr int kTexelsPerMeter = 64;
  static constexpr double kWallMeters = 2.5;

  cv::Mat3b wall;  // Row 0 is at the floor.
  cv::Mat3b floor;
  cv::Vec3b ceiling;
};

// Colours are random for every kind. Rooms tend to have shelves and pictures, corridors doors and a rail, and halls
// windows and large tiles.
Decor DrawDecor(RoomKind kind, SeededRandom& random);

}  // namespace koalition
