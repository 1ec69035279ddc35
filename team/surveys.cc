#include "team/surveys.h"

#include <optional>
#include <string>
#include <vector>

namespace koalition {

absl::StatusOr<std::string> SurveyRoom(Simulation& simulation, RoomKind kind, bool teach, SeededRandom& random) {
  std::vector<Building::Room> rooms = simulation.world().building().rooms();
  std::erase_if(rooms, [&](const Building::Room& room) { return room.kind != kind; });
  const std::optional<Point> spot = simulation.world().FindSpot(rooms[random.Below(rooms.size())].floor, 0.5, random);
  RETURN_IF_ERROR(Require(spot.has_value(), "the room is full"));
  simulation.world().Carry(0, {*spot, random.Uniform(-kPi, kPi)});
  v1::Order order;
  order.mutable_survey()->set_pattern("circles");
  if (teach) order.mutable_survey()->set_place(kRoomKindNames[static_cast<int>(kind)]);
  return simulation.Order(0, order, 600);
}

}  // namespace koalition
