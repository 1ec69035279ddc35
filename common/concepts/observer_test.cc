#include "common/concepts/observer.h"

#include <opencv2/imgproc.hpp>

#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

// Films a cluttered room, and checks each sighting against what was painted into its frames.
class Filming : public testing::Test {
 protected:
  void Film(int frames, const std::function<void(int, cv::Mat&)>& act = nullptr) {
    for (int i = 0; i < frames; ++i, ++frame_.index) {
      cv::Mat scene = room_(cv::Rect(corner_, cv::Size(320, 240))).clone();
      truth_ = cv::Mat::zeros(scene.size(), CV_8U);
      if (act) act(i, scene);
      frame_.image = camera_.Capture(scene);
      frame_.seconds = static_cast<double>(frame_.index) / 10;
      const Observer::Result result = observer_.Observe(frame_);
      sightings_.insert(sightings_.end(), result.sightings.begin(), result.sightings.end());
      cv::Mat found = cv::Mat::zeros(scene.size(), CV_8U);
      for (const Observer::Seen& seen : result.objects) found(seen.region.box) |= seen.region.mask;
      if (!result.objects.empty())
        overlaps_.push_back(1.0 * cv::countNonZero(found & truth_) / cv::countNonZero(found | truth_));
    }
  }

  void Paint(cv::Mat& scene, int object, cv::Point2d centre, double azimuth = 0, double size = 100) {
    truth_ |= DrawnObject(object).Paint(scene, centre, size, azimuth);
  }

  void FilmPass(int frames = 12) {
    Film(frames, [&](int i, cv::Mat& scene) { Paint(scene, 1, {140.0 + 3 * i, 120}, 10 * i); });
  }

  size_t Sightings() {
    for (NewSighting& sighting : observer_.Flush()) sightings_.push_back(std::move(sighting));
    return sightings_.size();
  }

  void ExpectOneCleanSighting() {
    ASSERT_EQ(Sightings(), 1);
    EXPECT_GT(cv::mean(overlaps_)[0], 0.9);
  }

  cv::Mat room_ = DrawRoom(3, {640, 300});
  cv::Point corner_{100, 30};
  DrawnCamera camera_{1};
  Frame frame_;
  cv::Mat truth_;
  Observer observer_{DefaultProfile()};
  std::vector<NewSighting> sightings_;
  std::vector<double> overlaps_;
};

// Multiplies the scene by `light`, blurred.
void Light(cv::Mat& scene, const cv::Mat& light, double blur) {
  cv::Mat gain;
  cv::GaussianBlur(light, gain, {}, blur);
  cv::cvtColor(gain, gain, cv::COLOR_GRAY2BGR);
  cv::multiply(scene, gain, scene, 1, CV_8U);
}

TEST_F(Filming, FindsAnObjectInClutterAndNoise) {
  Film(5);
  FilmPass();
  Film(6);
  ExpectOneCleanSighting();
  EXPECT_EQ(sightings_[0].first_frame, 5);
  EXPECT_EQ(sightings_[0].last_frame, 16);
  EXPECT_GT(sightings_[0].cutouts.size(), 2);
}

TEST_F(Filming, LeavesOutShadows) {
  cv::Mat light(240, 320, CV_32F, cv::Scalar(1));
  cv::ellipse(light, {215, 165}, {70, 28}, 10, 0, 360, 0.6, cv::FILLED);
  Film(5);
  Film(10, [&](int, cv::Mat& scene) { Light(scene, light, 3); });
  Film(10, [&](int i, cv::Mat& scene) {
    Light(scene, light, 3);
    Paint(scene, 1, {150, 120}, 10 * i);
  });
  ExpectOneCleanSighting();
}

TEST_F(Filming, FollowsAutoExposure) {
  Film(5);
  Film(14, [&](int i, cv::Mat& scene) {
    Paint(scene, 1, {150, 120}, 10 * i);
    scene *= 1 - 0.03 * i;
  });
  ExpectOneCleanSighting();
}

TEST_F(Filming, TakesALampInItsStride) {
  cv::Mat light(240, 320, CV_32F, cv::Scalar(1));
  cv::circle(light, {40, 20}, 190, 1.45, cv::FILLED);
  Film(5);
  Light(
      room_,
      [&] {
        cv::Mat wide;
        cv::copyMakeBorder(light, wide, 30, 30, 100, 220, cv::BORDER_REPLICATE);
        return wide;
      }(),
      40);
  Film(8);
  FilmPass();
  ExpectOneCleanSighting();
}

TEST_F(Filming, MakesNothingOfTheHoleThatAnObjectLeaves) {
  Film(8, [&](int, cv::Mat& scene) { Paint(scene, 2, {150, 120}); });
  Film(8);
  FilmPass();
  ExpectOneCleanSighting();
  EXPECT_EQ(sightings_[0].first_frame, 16);
}

TEST_F(Filming, CompensatesForAMovingCamera) {
  for (int i = 0; i < 40; ++i) {
    corner_ += cv::Point(4, i % 3 - 1);
    Film(1, [&](int, cv::Mat& scene) {
      if (i >= 15 && i < 28) Paint(scene, 1, {160, 120}, 10 * i);
    });
  }
  ExpectOneCleanSighting();
}

TEST_F(Filming, FindsWhatStandsOnTheFloorByDepth) {
  Film(8, [&](int i, cv::Mat& scene) {
    // The room jumps, so colour alone could never tell.
    scene = DrawRoom(i);
    Paint(scene, 1, {160, 130}, 5 * i);
    frame_.depth.create(scene.size(), CV_16U);
    for (int y = 0; y < scene.rows; ++y) frame_.depth.row(y) = std::min(3000.0, 100'000.0 / std::max(1, y - 80));
    frame_.depth.setTo(950, truth_);
  });
  ExpectOneCleanSighting();
}

TEST_F(Filming, TracksTwoObjectsApartThroughAnOcclusion) {
  Film(5);
  Film(36, [&](int i, cv::Mat& scene) {
    Paint(scene, 1, {55.0 + 6 * i, 115}, 2 * i, 70);
    Paint(scene, 4, {265.0 - 6 * i, 125}, 2 * i, 70);
  });
  ASSERT_EQ(Sightings(), 2);
  for (const NewSighting& sighting : sightings_) {
    EXPECT_EQ(std::pair(sighting.first_frame, sighting.last_frame), (std::pair<int64_t, int64_t>(5, 40)));
    EXPECT_EQ(sighting.beside.size(), 1);
    const Cutout& first = sighting.cutouts[0];
    for (const Cutout& cutout : sighting.cutouts)
      EXPECT_LT(ColourDistance(Sign(cutout.picture, cutout.mask), Sign(first.picture, first.mask)), 0.4);
  }
}

TEST_F(Filming, SeesTwoObjectsWhenOneReplacesAnother) {
  Film(5);
  Film(16, [&](int i, cv::Mat& scene) { Paint(scene, i < 8 ? 1 : 4, {150, 120}, 5 * i); });
  EXPECT_EQ(Sightings(), 2);
}

TEST_F(Filming, TakesNoSilhouetteFromAnObjectCutByTheEdge) {
  Film(5);
  Film(12, [&](int i, cv::Mat& scene) { Paint(scene, 1, {10, 120}, 10 * i); });
  EXPECT_EQ(Sightings(), 0);
  EXPECT_EQ(observer_.TakeRejections().at("cut by the frame's edge"), 1);
}

TEST_F(Filming, MakesNothingOfAnEmptyRoomAFlickerOrAWall) {
  Film(20);
  Film(20, [&](int i, cv::Mat& scene) { scene *= i % 2 == 0 ? 0.7 : 1.1; });
  Film(20, [&](int i, cv::Mat& scene) {
    if (i % 7 == 0) Paint(scene, 1, {150, 120});
  });
  Film(20, [&](int, cv::Mat& scene) { scene = cv::Scalar(180, 190, 200); });
  EXPECT_EQ(Sightings(), 0);
}

TEST_F(Filming, MakesNothingOfAWalker) {
  Film(5);
  Film(30, [&](int i, cv::Mat& scene) {
    const cv::Point hip(45 + 8 * i, 140);
    const int stride = cvRound(24 * std::sin(i * 0.7));
    for (const int side : {-1, 1}) cv::line(scene, hip, hip + cv::Point(side * stride, 70), {70, 30, 20}, 13);
    cv::line(scene, hip, hip - cv::Point(0, 55), {30, 30, 190}, 28);
    cv::circle(scene, hip - cv::Point(0, 80), 13, {120, 160, 230}, cv::FILLED);
  });
  EXPECT_EQ(Sightings(), 0);
  EXPECT_EQ(observer_.TakeRejections().at("a person"), 1);
}

TEST_F(Filming, EndsASightingOnceWhenNothingNewShows) {
  Film(5);
  Film(40, [&](int, cv::Mat& scene) { Paint(scene, 1, {150, 120}); });
  EXPECT_EQ(sightings_.size(), 1);
  Film(100, [&](int, cv::Mat& scene) { Paint(scene, 1, {150, 120}); });
  EXPECT_EQ(Sightings(), 1);
}

}  // namespace
}  // namespace koalition
