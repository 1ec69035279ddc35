#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "common/base/files.h"

namespace koalition {

inline constexpr size_t kMaxImagePixels = 64'000'000;
inline constexpr size_t kMaxImageBytes = 64 << 20;

// Returns 8-bit BGR, upright by its EXIF tag, with transparent parts over mid-grey. Refuses a damaged image, and one
// over `max_pixels` before it takes the memory.
absl::StatusOr<cv::Mat> DecodeImage(absl::string_view bytes, size_t max_pixels = kMaxImagePixels);
// The same, but a JPEG comes at a half, a quarter or an eighth of its size if its longer side is then still
// `enough_side`, which is several times quicker.
struct ReducedImage {
  cv::Mat picture;
  int divisor = 1;
};
absl::StatusOr<ReducedImage> DecodeReduced(absl::string_view bytes, int enough_side,
                                           size_t max_pixels = kMaxImagePixels);

absl::StatusOr<cv::Mat> ReadImage(const Path& path);

// Reads a 16-bit picture of millimetres. In the result, 0 is no reading.
absl::StatusOr<cv::Mat> DecodeDepth(absl::string_view bytes);
absl::StatusOr<cv::Mat> ReadDepth(const Path& path);

std::string EncodeJpeg(const cv::Mat& image, int quality);
std::string EncodePng(const cv::Mat& image);
std::string EncodeMask(const cv::Mat& mask);

// Writes in the format that the path's extension names.
absl::Status WriteImage(const Path& path, const cv::Mat& image);

bool HasImageExtension(const Path& path);

// A picture, with the depth picture that goes with it, if any.
struct ImageFile {
  Path colour;
  Path depth;
};

// The images directly in `folder`, in natural order, without hidden files. `x.depth.png` is the depth of `x.jpg` or
// `x.color.jpg`. A folder with no image is an error.
absl::StatusOr<std::vector<ImageFile>> ListImages(const Path& folder);

cv::Mat Grey(const cv::Mat& picture);

// Scales down, never up, so that the longer side is at most `max_side`. May share pixels with `image`.
cv::Mat Shrink(const cv::Mat& image, int max_side);

}  // namespace koalition
