#include "common/vision/drawing.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace koalition {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;

// Returns where in the square tile it went.
cv::Rect Paste(const Cutout& cutout, cv::Mat tile) {
  const double scale = (tile.cols - 6.0) / std::max(cutout.picture.cols, cutout.picture.rows);
  const cv::Size size(std::max(1, cvRound(cutout.picture.cols * scale)),
                      std::max(1, cvRound(cutout.picture.rows * scale)));
  cv::Mat picture;
  cv::Mat alpha;
  cv::resize(cutout.picture, picture, size, 0, 0, cv::INTER_AREA);
  cv::resize(cutout.mask, alpha, size, 0, 0, cv::INTER_AREA);
  alpha.convertTo(alpha, CV_32F, 1.0 / 255);
  const cv::Rect box({(tile.cols - size.width) / 2, (tile.rows - size.height) / 2}, size);
  cv::Mat place = tile(box);
  cv::blendLinear(picture, place.clone(), alpha, 1 - alpha, place);
  return box;
}

}  // namespace

cv::Mat Annotated(const cv::Mat& image, const std::vector<Label>& labels) {
  cv::Mat result = image.clone();
  const double scale = std::max(0.4, image.cols / 1200.0);
  const int thickness = std::max(1, cvRound(scale * 2));
  for (const Label& label : labels) {
    const cv::Scalar colour = label.known ? cv::Scalar(90, 220, 90) : cv::Scalar(40, 190, 255);
    cv::polylines(result, label.outline, true, colour, thickness, cv::LINE_AA);
    const cv::Size size = cv::getTextSize(label.text, kFont, scale, thickness, nullptr) + cv::Size(6, 8);
    const cv::Rect box = cv::boundingRect(label.outline);
    const cv::Point corner(std::max(0, std::min(box.x, image.cols - size.width)), std::max(0, box.y - size.height));
    cv::rectangle(result, {corner, size}, colour, cv::FILLED);
    cv::putText(result, label.text, corner + cv::Point(3, size.height - 4), kFont, scale, {0, 0, 0}, thickness,
                cv::LINE_AA);
  }
  return result;
}

cv::Mat ContactSheet(const std::vector<Strip>& strips, int columns) {
  constexpr int kTile = 88;
  constexpr int kCaption = 22;
  constexpr int kGap = 10;
  constexpr double kScale = 0.45;
  int width = kTile;
  for (const Strip& strip : strips) {
    width = std::max({width, kTile * static_cast<int>(strip.cutouts.size()),
                      cv::getTextSize(strip.caption, kFont, kScale, 1, nullptr).width + 8});
  }
  const int count = static_cast<int>(strips.size());
  columns = std::min(columns, count);
  const cv::Size cell(width + kGap, kCaption + kTile + kGap);
  cv::Mat sheet((count + columns - 1) / columns * cell.height + kGap, columns * cell.width + kGap, CV_8UC3,
                cv::Scalar::all(32));
  for (int i = 0; i < count; ++i) {
    cv::Mat panel =
        sheet(cv::Rect(kGap + i % columns * cell.width, kGap + i / columns * cell.height, width, kCaption + kTile));
    panel = cv::Scalar::all(72);
    cv::putText(panel, strips[i].caption, {4, kCaption - 6}, kFont, kScale, cv::Scalar::all(240), 1, cv::LINE_AA);
    for (int k = 0; k < strips[i].cutouts.size(); ++k)
      Paste(strips[i].cutouts[k], panel(cv::Rect(k * kTile, kCaption, kTile, kTile)));
  }
  return sheet;
}

cv::Mat SideBySide(const Cutout& left, const Cutout& right,
                   const std::vector<std::pair<cv::Point2f, cv::Point2f>>& lines) {
  constexpr int kTile = 240;
  cv::Mat picture(kTile, 2 * kTile, CV_8UC3, cv::Scalar::all(72));
  const cv::Rect first = Paste(left, picture.colRange(0, kTile));
  const cv::Rect second = Paste(right, picture.colRange(kTile, 2 * kTile)) + cv::Point(kTile, 0);
  for (const auto& [from, to] : lines) {
    const cv::Point start = first.tl() + cv::Point(from * first.width / left.picture.cols);
    const cv::Point end = second.tl() + cv::Point(to * second.width / right.picture.cols);
    const cv::Scalar green(90, 255, 90);
    cv::line(picture, start, end, green, 1, cv::LINE_AA);
    for (const cv::Point point : {start, end}) cv::circle(picture, point, 3, green, 1, cv::LINE_AA);
  }
  return picture;
}

}  // namespace koalition
