#include <hwy/targets.h>

#include <opencv2/imgproc.hpp>

#include "common/vision/camera_motion.h"
#include "common/vision/keypoints.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

std::vector<uint8_t> RandomRows(SeededRandom& random, size_t count) {
  const std::string bytes = random.Bytes(count * kRowBytes);
  return {bytes.begin(), bytes.end()};
}

TEST(NearestSearch, EqualsPlainSearchOnEveryInstructionSet) {
  SeededRandom random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int trial = 0; trial < 20; ++trial) {
      const std::vector<uint8_t> queries = RandomRows(random, 1 + random.Below(40));
      const std::vector<uint8_t> rows = RandomRows(random, 2 + random.Below(40));
      const int dimensions = trial % 2 == 0 ? kRowBytes : 84;
      const std::vector<Neighbours> found = NearestSearch(queries, dimensions).Scan(rows);
      for (size_t q = 0; q < found.size(); ++q) {
        std::vector<std::pair<int, int>> expected;
        for (size_t r = 0; r < rows.size() / kRowBytes; ++r) {
          int sum = 0;
          for (int i = 0; i < dimensions; ++i)
            sum += static_cast<int>(std::pow(queries[q * kRowBytes + i] - rows[r * kRowBytes + i], 2));
          expected.emplace_back(sum, r);
        }
        if (dimensions == kRowBytes) {
          EXPECT_EQ(SquaredDistance({&queries[q * kRowBytes], kRowBytes}, {rows.data(), kRowBytes}), expected[0].first);
        }
        std::ranges::sort(expected);
        ASSERT_EQ(std::tuple(found[q].index, found[q].first, found[q].second),
                  std::tuple(expected[0].second, expected[0].first, expected[1].first));
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Keypoints, SurvivePackingAndPlaceATurnedPicture) {
  const cv::Mat room = DrawRoom(2);
  const Keypoints detected = DetectKeypoints(room, {}, 200);
  const Keypoints known = UnpackKeypoints(PackKeypoints(detected));
  EXPECT_EQ(known.descriptors, detected.descriptors);
  cv::Mat turned;
  cv::rotate(room, turned, cv::ROTATE_90_CLOCKWISE);
  const Keypoints query = DetectKeypoints(turned, {}, 200);
  const std::optional<Placement> placement =
      Place(query, known, RatioMatches(NearestSearch(query.descriptors), known, 0.8), 3, true);
  ASSERT_TRUE(placement);
  EXPECT_LT(cv::norm(Moved(placement->homography, {100, 50}) - cv::Point2d(189, 100)), 2);
}

}  // namespace
}  // namespace koalition
