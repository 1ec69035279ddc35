#include "simulator/renderer.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace koalition {
namespace {

constexpr int kWidth = 320;
constexpr int kHeight = 240;
constexpr int kBearings = 960;

}  // namespace

Renderer::Renderer(const World& world, size_t robot)
    : world_(world),
      robot_(robot),
      camera_(world.TrueCamera(robot)),
      optics_(world.options().seed * 1000 + 900 + robot),
      random_(world.options().seed + robot),
      noise_(2 * kWidth * kHeight),
      colour_(kHeight, kWidth),
      meters_(kHeight, kWidth) {
  const double widest = 1.3 * camera_.HalfFieldOfView();
  for (int i = 0; i < kBearings; ++i) bearings_.push_back(Direction(widest * (2.0 * i / (kBearings - 1) - 1)));
  std::vector<cv::Point2d> places;
  for (int i = 0; i < kWidth * kHeight; ++i) places.emplace_back(cv::Point(i % kWidth, i / kWidth));
  for (const cv::Point2d ray : camera_.Rays(places, colour_.size())) {
    const cv::Point3d point = camera_.Reach(ray, 1);
    const double along = std::hypot(point.x, point.y);
    const double slope = (point.z - camera_.height_meters) / along;
    const double rise = slope < 0 ? camera_.height_meters : Decor::kWallMeters - camera_.height_meters;
    const int bearing = cvRound((std::atan2(point.y, point.x) / widest + 1) / 2 * (kBearings - 1));
    pixels_.push_back({static_cast<uint16_t>(std::clamp(bearing, 0, kBearings - 1)), static_cast<float>(slope),
                       static_cast<float>(rise / std::max(1e-6, std::abs(slope))), static_cast<float>(1 / along)});
  }
  cv::RNG(random_.Next()).fill(noise_, cv::RNG::NORMAL, 0, 1);
}

void Renderer::DrawBuilding(const Pose& pose) {
  constexpr float kTexels = Decor::kTexelsPerMeter;
  struct Column {
    cv::Point2f direction;
    float meters;
    const cv::Vec3b* wall;  // At the floor.
    int stride;
    int light;  // Of 256.
  };
  const Building& building = world_.building();
  std::vector<Column> columns;
  columns.reserve(kBearings);
  const Point ahead = Direction(pose.heading);
  for (const Point bearing : bearings_) {
    const Point direction(ahead.x * bearing.x - ahead.y * bearing.y, ahead.cross({-bearing.x, bearing.y}));
    const Building::Hit hit = building.Cast(pose.at, direction);
    const Point at = pose.at + direction * (hit.meters - 0.01);
    const cv::Mat3b& wall = building.DecorAt(at).wall;
    const int x = cvFloor((hit.faces_x ? at.y + 5 : at.x) * kTexels) & (wall.cols - 1);
    columns.push_back({direction, static_cast<float>(hit.meters), &wall(0, x), wall.cols, hit.faces_x ? 225 : 256});
  }
  const cv::Point2f from = pose.at;
  const auto height = static_cast<float>(camera_.height_meters);
  cv::Vec3b* colour = colour_[0];
  float* meters = meters_[0];
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const Pixel& pixel = pixels_[i];
    const Column& column = columns[pixel.bearing];
    meters[i] = std::min(pixel.floor_meters, column.meters);
    if (pixel.floor_meters < column.meters) {
      const cv::Point2f at = from + column.direction * pixel.floor_meters;
      const Decor& decor = building.DecorAt(at);
      colour[i] =
          pixel.slope > 0 ? decor.ceiling : decor.floor(cvFloor(at.y * kTexels) & 127, cvFloor(at.x * kTexels) & 127);
    } else {
      const cv::Vec3b texel =
          column.wall[static_cast<int>((height + pixel.slope * column.meters) * kTexels) * column.stride];
      for (int channel = 0; channel < 3; ++channel) colour[i][channel] = texel[channel] * column.light >> 8;
    }
  }
}

void Renderer::DrawPoster(const Pose& pose, const Poster& poster) {
  const Pose seen = poster.pose.StepTo(pose);
  if (seen.at.x <= 0 || Length(seen.at) > 12 || std::abs(pose.TurnTo(poster.pose.at)) > 1) return;
  const double wide = camera_.focal[0] * kWidth * Poster::kWidthMeters / Length(seen.at);
  const cv::Mat3b& picture = poster.sizes[std::clamp(cvFloor(std::log2(poster.sizes[0].cols / wide)), 0, 3)];
  const double scale = picture.cols / Poster::kWidthMeters;
  std::vector<std::pair<double, int>> columns;  // For each bearing: the range, and the picture's column or -1.
  for (const Point bearing : bearings_) {
    const Point direction = Pose{{}, seen.heading}.ToWorld(bearing);
    const double meters = direction.x < -1e-3 ? -seen.at.x / direction.x : 99;
    const double across = (seen.at.y + meters * direction.y) * scale + picture.cols / 2.0;
    columns.emplace_back(meters, meters < 99 && across >= 0 && across < picture.cols ? static_cast<int>(across) : -1);
  }
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const auto [meters, column] = columns[pixels_[i].bearing];
    if (column < 0 || meters > meters_(i) + 0.02) continue;
    const int up = cvFloor((camera_.height_meters + pixels_[i].slope * meters - Poster::kBottomMeters) * scale);
    if (up >= 0 && up < picture.rows) colour_(i) = picture(picture.rows - 1 - up, column);
  }
}

void Renderer::DrawThing(const Pose& pose, const Thing& thing) {
  const Point local = pose.ToLocal(thing.pose.at);
  const double range = Length(local);
  const double radius = thing.appearance->radius_meters();
  if (local.x < 0.15 || range > 12) return;
  const double focal = camera_.focal[0] * kWidth;
  const double middle = kWidth / 2.0 - focal * local.y / local.x;
  const double reach = focal * (1.6 * radius * range + 0.1 * std::abs(local.y)) / (local.x * local.x) + 4;
  const cv::Range columns(std::max(0, cvFloor(middle - reach)), std::min(kWidth, cvCeil(middle + reach)));
  if (columns.size() <= 0) return;
  const Appearance::Side& side = thing.appearance->From(Bearing(pose.at - thing.pose.at) - thing.pose.heading);
  const double scale = 1 / thing.appearance->pixel_meters();
  const Point axis = local / range;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = columns.start; x < columns.end; ++x) {
      if (meters_(y, x) < range - radius) continue;
      const Pixel& pixel = pixels_[y * kWidth + x];
      const Point direction = bearings_[pixel.bearing];
      const double meters = range / direction.dot(axis);
      const double aside = meters * direction.cross(axis);
      const double u = (side.cols - 1) / 2.0 + aside * scale;
      const double v = side.rows - 1 - (camera_.height_meters + pixel.slope * meters) * scale;
      if (!(u >= 0 && v >= 0 && u < side.cols - 1 && v < side.rows - 1)) continue;
      const cv::Point corner(static_cast<int>(u), static_cast<int>(v));
      const auto at = [&](int dx, int dy) { return cv::Vec4f(side(corner.y + dy, corner.x + dx)); };
      const double right = u - corner.x;
      const cv::Vec4f texel = (at(0, 0) * (1 - right) + at(1, 0) * right) * (1 - v + corner.y) +
                              (at(0, 1) * (1 - right) + at(1, 1) * right) * (v - corner.y);
      const double surface = meters - 0.85 * std::sqrt(std::max(0.0, radius * radius - aside * aside));
      if (texel[3] < 128 || surface > meters_(y, x)) continue;
      meters_(y, x) = static_cast<float>(surface);
      colour_(y, x) = cv::Vec3f(texel[0], texel[1], texel[2]);
    }
  }
}

// A structured-light camera: the error grows with the square of the range.
cv::Mat Renderer::SenseDepth() {
  cv::Mat_<uint16_t> depth(kHeight, kWidth);
  const float* noise = &noise_[random_.Below(kWidth * kHeight)];
  const float* meters = meters_[0];
  uint16_t* out = depth[0];
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const float z = meters[i] * pixels_[i].depth_share;
    const int millimeters = static_cast<int>(1000 * z + 0.5F + noise[i] * (0.5F + 1.5F * z * z));
    out[i] = z > 0.25F && z < 6 ? millimeters : 0;
  }
  return depth;
}

Frame Renderer::Shoot() {
  const Pose pose = world_.robots()[robot_].pose;
  DrawBuilding(pose);
  for (const Poster& poster : world_.posters()) DrawPoster(pose, poster);
  for (const Thing& thing : world_.objects()) DrawThing(pose, thing);
  for (const Thing& thing : world_.robots()) DrawThing(pose, thing);
  return {optics_.Capture(colour_), world_.options().depth ? SenseDepth() : cv::Mat(), frames_++};
}

}  // namespace koalition
