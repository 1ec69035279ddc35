#include "common/vision/image_io.h"

#include <opencv2/imgproc.hpp>

#include "common/vision/raw_image.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

using std::string_literals::operator""s;

TEST(DecodeImage, GivesTheSamePixelsForEveryDepthAndLayout) {
  const cv::Mat room = DrawRoom(1);
  cv::Mat deep;
  cv::Mat opaque;
  cv::Mat grey;
  room.convertTo(deep, CV_16U, 257);
  cv::cvtColor(room, opaque, cv::COLOR_BGR2BGRA);
  cv::cvtColor(room, grey, cv::COLOR_BGR2GRAY);
  for (const cv::Mat& saved : {room, deep, opaque}) EXPECT_EQ(cv::norm(*DecodeImage(EncodePng(saved)), room), 0);
  EXPECT_EQ(DecodeImage(EncodePng(grey))->type(), CV_8UC3);
  EXPECT_EQ(DecodeImage(EncodeJpeg(grey, 90))->type(), CV_8UC3);
}

TEST(DecodeImage, HidesWhatIsTransparent) {
  const cv::Mat clear(4, 4, CV_8UC4, cv::Scalar(0, 0, 255, 0));
  EXPECT_EQ(DecodeImage(EncodePng(clear))->at<cv::Vec3b>(0, 0), cv::Vec3b::all(128));
}

TEST(DecodeImage, TurnsAPictureUprightByItsExifTag) {
  cv::Mat sideways;
  cv::rotate(DrawRoom(1), sideways, cv::ROTATE_90_COUNTERCLOCKWISE);
  const std::string exif = "\xFF\xE1\0\042Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  const cv::Mat upright = *DecodeImage(EncodeJpeg(sideways, 95).insert(2, exif));
  ASSERT_EQ(upright.size(), cv::Size(320, 240));
  EXPECT_GT(cv::PSNR(upright, DrawRoom(1)), 30);
}

TEST(DecodeImage, RefusesDamagedAndOversizedImages) {
  const std::string jpeg = EncodeJpeg(DrawRoom(1), 90);
  EXPECT_OK(DecodeImage(jpeg + "a phone's trailer"));
  EXPECT_ERROR(DecodeImage(jpeg.substr(0, jpeg.size() / 2)), "damaged");
  EXPECT_ERROR(DecodeImage(""), "not an image");
  EXPECT_ERROR(DecodeImage(jpeg, 1000), "320x240 is over the limit");
  EXPECT_ERROR(DecodeImage(EncodePng(DrawRoom(1)), 1000), "320x240 is over the limit");
}

TEST(ListImages, OrdersFramesSkipsLitterAndPairsDepth) {
  const Scratch scratch;
  EXPECT_ERROR(ListImages(scratch.path()), "no images");
  for (const char* name :
       {"f10.JPG", "f2.jpeg", "f3.color.jpg", "f3.depth.png", "._f1.jpg", ".DS_Store", "Thumbs.db"}) {
    ASSERT_OK(WriteFile(scratch / name, "x"));
  }
  const std::vector<ImageFile> files = *ListImages(scratch.path());
  ASSERT_EQ(files.size(), 3);
  EXPECT_EQ(files[0].colour.filename(), "f2.jpeg");
  EXPECT_EQ(files[1].depth.filename(), "f3.depth.png");
  EXPECT_EQ(files[2].colour.filename(), "f10.JPG");
}

TEST(RawImage, DepthInMetersBecomesMillimetersWithGapsAsZero) {
  const float meters[] = {1.5F, NAN, INFINITY, 9, -1, 0.25F, 100, 9};
  const absl::string_view bytes(reinterpret_cast<const char*>(meters), sizeof meters);
  const cv::Mat1w depth = DecodeRawDepth({"32FC1", 3, 2, 16, bytes}).value();
  EXPECT_THAT(std::vector<uint16_t>(depth.begin(), depth.end()), testing::ElementsAre(1500, 0, 0, 0, 250, 0));
  EXPECT_ERROR(DecodeRawDepth({"32FC1", 3, 2, 0, bytes}), "does not fit");
}

}  // namespace
}  // namespace koalition
