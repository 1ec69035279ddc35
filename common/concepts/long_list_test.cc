#include "common/concepts/long_list.h"

#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

TEST(LongList, IsShortAndHasTheRightConceptAloneOrInClutter) {
  Library library;
  for (int object = 0; object < 270; ++object) {
    const View view = MakeView(DrawCutout(object, 0), 60);
    const KnownSighting sighting{.signatures = {view.cues.signature}, .codes = {Codes(view.keypoints)}};
    library.concepts.push_back(std::make_shared<Concept>(
        Concept{.sightings = {std::make_shared<KnownSighting>(sighting)}, .sketches = Sketch(sighting.signatures)}));
  }
  for (int object = 0; object < 12; ++object) {
    const Cutout cutout = DrawCutout(object, 15, 2);
    Signature signature = Sign(cutout.picture, cutout.mask);
    EXPECT_THAT(LongList(std::vector{signature}, library),
                testing::AllOf(testing::SizeIs(128), testing::Contains(object)));
    signature.grey = true;
    EXPECT_THAT(LongList(std::vector{signature}, library), testing::SizeIs(270));

    cv::Mat room = DrawRoom(object);
    DrawnObject(object).Paint(room, {160, 120}, 130, 5);
    const std::vector<ListedView> listed = LongList(DetectKeypoints(room, {}, 2000), library);
    EXPECT_THAT(listed, testing::AllOf(testing::SizeIs(testing::Le(96)),
                                       testing::Contains(testing::Field(&ListedView::known, object))));
  }
}

}  // namespace

}  // namespace koalition
