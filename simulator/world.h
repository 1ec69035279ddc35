#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/motion/camera.h"
#include "robot_agent/bases/base.h"
#include "simulator/appearance.h"
#include "simulator/building.h"
#include "simulator/poster.h"

namespace koalition {

struct WorldOptions {
  uint64_t seed = 1;
  Path map;          // A ROS map, in place of a drawn building.
  Path photographs;  // A folder for each object, in place of drawn ones.
  uint32_t objects = 20;
  uint32_t robots = 3;
  uint32_t posters = 0;           // Or as many as the walls have room for.
  double slip = 0.03;             // The largest steady error of odometry, in distance and in turning.
  double tilt_error_degrees = 3;  // Each camera is this far up or down from what its agent is told.
  bool depth = true;
};

struct Thing {
  Pose pose;
  std::shared_ptr<const Appearance> appearance;
};

// Ground truth: a building, the objects in it, and Koalas that slip and collide. Agents meet it only through a Base and
// frames. Not thread-safe.
class World {
 public:
  static constexpr uint32_t kMaxRobots = 8;
  static constexpr double kRobotRadiusMeters = 0.19;

  // The objects, and where each robot starts, do not depend on the number of robots.
  static absl::StatusOr<std::unique_ptr<World>> Make(const WorldOptions& options);

  // Every fifth object differs from the one before it only in its markings.
  static DrawnObject DrawObject(uint64_t seed, size_t object);

  // What the agents are told of their cameras, and the truth.
  static Camera NominalCamera();
  Camera TrueCamera(size_t robot) const;

  // The base lasts as long as the world.
  std::unique_ptr<Base> OpenBase(size_t robot);
  void Advance(double seconds);

  // Picks a robot up and puts it down.
  void Carry(size_t robot, const Pose& pose) { robots_[robot].pose = pose; }
  // A free spot in that area, if there is one.
  std::optional<Point> FindSpot(const cv::Rect2d& area, double clearance_meters, SeededRandom& random) const;

  const WorldOptions& options() const { return options_; }
  const Building& building() const { return building_; }
  const std::vector<Thing>& objects() const { return objects_; }
  const std::vector<Poster>& posters() const { return posters_; }
  const std::vector<Thing>& robots() const { return robots_; }
  const std::vector<Pose>& starts() const { return starts_; }  // For kMaxRobots.
  uint32_t collisions() const { return collisions_; }
  uint32_t wall_contacts() const { return wall_contacts_; }

 private:
  struct Drive {
    Velocity wanted;
    Velocity actual;
    double valid_seconds = 0;
    Pose odometry;
    double scale = 1;
    double turn_scale = 1;
    double veer = 0;  // In radians a metre.
    bool touching = false;
  };
  class SimulatedBase;

  World(const WorldOptions& options, Building building);
  absl::Status PlaceStarts();
  absl::Status PlaceObjects();
  void HangPosters();
  void Move(size_t robot, double seconds);
  BaseReading Sense(size_t robot) const;

  const WorldOptions options_;
  const Building building_;
  SeededRandom random_;
  std::vector<Pose> starts_;
  std::vector<Thing> objects_;
  std::vector<Poster> posters_;
  std::vector<Thing> robots_;
  std::vector<Drive> drives_;
  uint32_t collisions_ = 0;
  uint32_t wall_contacts_ = 0;
};

}  // namespace koalition
