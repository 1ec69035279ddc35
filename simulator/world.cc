#include "simulator/world.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/base/text.h"
#include "robot_agent/bases/koala_sensors.h"

namespace koalition {
namespace {

// How far a ray goes before it enters a disc.
double RangeTo(const Thing& thing, Point from, Point direction) {
  const Point offset = thing.pose.at - from;
  const double radius = thing.appearance->radius_meters();
  const double aside = direction.cross(offset);
  if (std::abs(aside) > radius || direction.dot(offset) < 0) return INFINITY;
  return std::max(0.0, direction.dot(offset) - std::sqrt(radius * radius - aside * aside));
}

double Towards(double value, double target, double step) { return std::clamp(target, value - step, value + step); }

}  // namespace

class World::SimulatedBase : public Base {
 public:
  SimulatedBase(World& world, size_t robot) : world_(world), robot_(robot) {}

  absl::StatusOr<BaseReading> Read() override { return world_.Sense(robot_); }

  absl::Status Drive(Velocity velocity) override {
    world_.drives_[robot_].wanted = velocity;
    world_.drives_[robot_].valid_seconds = kSpeedHoldsSeconds;
    return absl::OkStatus();
  }

 private:
  World& world_;
  const size_t robot_;
};

World::World(const WorldOptions& options, Building building)
    : options_(options), building_(std::move(building)), random_(options.seed ^ 0x5eed) {}

absl::StatusOr<std::unique_ptr<World>> World::Make(const WorldOptions& options) {
  RETURN_IF_ERROR(
      Require(options.robots >= 1 && options.robots <= kMaxRobots, "there can be 1 to ", kMaxRobots, " robots"));
  RETURN_IF_ERROR(Require(options.slip >= 0 && options.slip <= 0.5 && std::abs(options.tilt_error_degrees) <= 20,
                          "slip must be from 0 to 0.5, and the tilt's error at most 20 degrees"));
  std::unique_ptr<World> world;
  if (options.map.empty()) {
    world.reset(new World(options, Building(options.seed)));
  } else {
    ASSIGN_OR_RETURN(const RosMap map, ReadRosMap(options.map));
    absl::StatusOr<Building> building = Building::FromMap(map, options.seed);
    RETURN_IF_ERROR(About(options.map.string(), building.status()));
    world.reset(new World(options, *std::move(building)));
  }
  RETURN_IF_ERROR(world->PlaceStarts());
  RETURN_IF_ERROR(world->PlaceObjects());
  world->HangPosters();
  const auto body = Appearance::OfRobot(kRobotRadiusMeters);
  for (size_t i = 0; i < options.robots; ++i) {
    const auto error = [&] { return world->random_.Uniform(-options.slip, options.slip); };
    world->robots_.push_back({world->starts_[i], body});
    world->drives_.push_back({.scale = 1 + error(), .turn_scale = 1 + error(), .veer = error() / 3});
  }
  return world;
}

std::optional<Point> World::FindSpot(const cv::Rect2d& area, double clearance_meters, SeededRandom& random) const {
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const Point at{random.Uniform(area.x, area.br().x), random.Uniform(area.y, area.br().y)};
    const auto near = [&](const Thing& thing) {
      return Length(thing.pose.at - at) < clearance_meters + thing.appearance->radius_meters();
    };
    if (building_.Clearance(at) > clearance_meters && std::ranges::none_of(objects_, near)) return at;
  }
  return std::nullopt;
}

// Robots are let go together, as they would be from one van.
absl::Status World::PlaceStarts() {
  for (int attempt = 0; starts_.size() < kMaxRobots && attempt < 5000; ++attempt) {
    cv::Rect2d area = building_.rooms().empty() ? building_.extent() : building_.rooms()[0].floor;
    const double reach = 1.5 + attempt / 50.0;
    if (!starts_.empty()) area &= cv::Rect2d(starts_[0].at - Point(reach, reach), cv::Size2d(2 * reach, 2 * reach));
    const std::optional<Point> at = FindSpot(area, 0.45, random_);
    if (!at) break;
    if (std::ranges::none_of(starts_, [&](const Pose& other) { return Length(other.at - *at) < 0.8; }))
      starts_.push_back({*at, random_.Uniform(-kPi, kPi)});
  }
  return Require(starts_.size() >= options_.robots, "the floor has no room for ", Counted(options_.robots, "robot"));
}

DrawnObject World::DrawObject(uint64_t seed, size_t object) {
  const bool sibling = object % 5 == 4;
  return DrawnObject(seed * 1000 + object - (sibling ? 1 : 0), sibling ? 1 : 0);
}

absl::Status World::PlaceObjects() {
  std::vector<Path> folders;
  if (!options_.photographs.empty()) {
    ASSIGN_OR_RETURN(folders, ListFolders(options_.photographs));
    RETURN_IF_ERROR(Require(folders.size() >= options_.objects, options_.photographs.string(), " has ",
                            Counted(folders.size(), "folder"), ", and each of the ", options_.objects,
                            " objects needs one"));
    for (size_t i = 0; i < folders.size(); ++i) std::swap(folders[i], folders[random_.Below(i + 1)]);
  }
  for (int attempt = 0; objects_.size() < options_.objects; ++attempt) {
    const std::optional<Point> at = attempt < 20'000 ? FindSpot(building_.extent(), 0.4, random_) : std::nullopt;
    RETURN_IF_ERROR(Require(at.has_value(), "the floor has room for only ", Counted(objects_.size(), "object")));
    const auto within = [&](double meters) {
      return [&, meters](Point other) { return Length(other - *at) < meters; };
    };
    const bool in_corridor = !building_.rooms().empty() && building_.rooms()[0].floor.contains(*at);
    if (in_corridor || std::ranges::any_of(building_.doorways(), within(1.1)) ||
        std::ranges::any_of(starts_, within(0.8), &Pose::at) ||
        std::ranges::any_of(objects_, within(1.2), [](const Thing& thing) { return thing.pose.at; }))
      continue;
    const size_t index = objects_.size();
    Thing& thing = objects_.emplace_back(Thing{{*at, random_.Uniform(-kPi, kPi)}});
    const double meters = random_.Uniform(0.22, 0.34);
    ASSIGN_OR_RETURN(thing.appearance, folders.empty() ? Appearance::Drawn(DrawObject(options_.seed, index), meters)
                                                       : Appearance::Photographed(folders[index], meters));
  }
  return absl::OkStatus();
}

// Each goes on a flat stretch of wall, with room for a robot before it.
void World::HangPosters() {
  SeededRandom random(options_.seed ^ 0x9057e2);
  for (int attempt = 0; posters_.size() < options_.posters; ++attempt) {
    const std::optional<Point> from = attempt < 50'000 ? FindSpot(building_.extent(), 0.38, random) : std::nullopt;
    if (!from) return;
    const Pose robot{*from, kPi / 2 * random.Below(4)};
    const auto wall = [&](double aside) {
      return building_.Cast(robot.ToWorld({0, aside}), Direction(robot.heading)).meters;
    };
    const Pose pose = robot.Then({{wall(0), 0}, kPi});
    const bool flat = std::ranges::all_of(std::array{-0.35, -0.15, 0.15, 0.35},
                                          [&](double aside) { return std::abs(wall(aside) - wall(0)) < 0.01; });
    const bool crowded =
        std::ranges::any_of(posters_, [&](const Poster& other) { return Length(other.pose.at - pose.at) < 2.5; }) ||
        std::ranges::any_of(objects_, [&](const Thing& thing) {
          return Length(thing.pose.at - pose.ToWorld({0.5, 0})) < 0.6;
        });
    if (flat && std::abs(wall(0) - 1) < 0.03 && !crowded) posters_.emplace_back(pose, posters_.size() + 1, random);
  }
}

Camera World::NominalCamera() {
  Camera camera = *Camera::FromFieldOfView(60);
  camera.Mount(0.3, 10).IgnoreError();
  return camera;
}

Camera World::TrueCamera(size_t robot) const {
  Camera camera = NominalCamera();
  camera.tilt += Radians(options_.tilt_error_degrees) * ((options_.seed + robot) % 2 == 0 ? 1 : -1);
  return camera;
}

std::unique_ptr<Base> World::OpenBase(size_t robot) { return std::make_unique<SimulatedBase>(*this, robot); }

void World::Advance(double seconds) {
  for (size_t robot = 0; robot < robots_.size(); ++robot) Move(robot, seconds);
}

void World::Move(size_t robot, double seconds) {
  Drive& drive = drives_[robot];
  if ((drive.valid_seconds -= seconds) < 0) drive.wanted = {};
  drive.actual = {Towards(drive.actual.forward, drive.wanted.forward, 1.5 * seconds),
                  Towards(drive.actual.turn, drive.wanted.turn, 8 * seconds)};
  if (drive.actual.IsStill()) return;
  const double rolled = drive.actual.forward * seconds;
  const double turned = drive.actual.turn * seconds;
  drive.odometry = drive.odometry.Then(Arc(rolled, turned));

  const auto jitter = [&] { return 2 * random_.Uniform(-options_.slip, options_.slip); };
  const double meters = rolled * (drive.scale + jitter());
  const double turn_scale = drive.turn_scale + jitter();
  Pose& pose = robots_[robot].pose;
  const Pose next = pose.Then(Arc(meters, turned * turn_scale + meters * (drive.veer + 3 * jitter())));
  const auto struck = [&](const Thing& thing) {
    const double gap = Length(thing.pose.at - next.at);
    return gap < kRobotRadiusMeters + thing.appearance->radius_meters() && gap < Length(thing.pose.at - pose.at);
  };
  const bool collides = std::ranges::any_of(objects_, struck) || std::ranges::any_of(robots_, struck);
  const bool scrapes = building_.Clearance(next.at) < std::min(kRobotRadiusMeters, building_.Clearance(pose.at));
  if (!std::exchange(drive.touching, collides || scrapes) && drive.touching)
    ++(collides ? collisions_ : wall_contacts_);
  pose = {drive.touching ? pose.at : next.at, next.heading};  // The wheels spin on.
}

BaseReading World::Sense(size_t robot) const {
  static const std::vector<Sensor> sensors = KoalaInfrared();
  const Pose& pose = robots_[robot].pose;
  std::vector<const Thing*> near;
  for (const std::vector<Thing>* things : {&objects_, &robots_}) {
    for (const Thing& thing : *things) {
      if (&thing != &robots_[robot] && Length(thing.pose.at - pose.at) < 0.7) near.push_back(&thing);
    }
  }
  const bool by_wall = building_.Clearance(pose.at) < 0.45;
  BaseReading reading{.odometry = drives_[robot].odometry, .battery_volts = 12.6};
  for (const Sensor& sensor : sensors) {
    const Pose placed = pose.Then(sensor.pose);
    double range = INFINITY;
    for (const double degrees : {-12, 0, 12}) {
      const Point direction = Direction(placed.heading + Radians(degrees));
      if (by_wall) range = std::min(range, building_.Cast(placed.at, direction).meters);
      for (const Thing* thing : near) range = std::min(range, RangeTo(*thing, placed.at, direction));
    }
    if (range <= kInfraredRangeMeters) reading.echoes.push_back({sensor.pose, range < 0.05 ? 0 : range});
  }
  return reading;
}

}  // namespace koalition
