#include "common/vision/image_io.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <map>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/text.h"
#include "jpeglib.h"

namespace koalition {
namespace {

absl::Status CheckPixels(size_t width, size_t height, size_t max_pixels) {
  return Require(width * height <= max_pixels, width, "x", height, " is over the limit of ", max_pixels, " pixels");
}

// OpenCV's own limit can only be set before `main`, so ours sits where a decoder asks for its memory.
class LimitedAllocator : public cv::MatAllocator {
 public:
  explicit LimitedAllocator(size_t max_pixels) : max_pixels_(max_pixels) {}

  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* step, cv::AccessFlag flags,
                         cv::UMatUsageFlags usage) const override {
    status_ = CheckPixels(sizes[1], sizes[0], max_pixels_);
    if (!status_.ok()) CV_Error(cv::Error::StsNoMem, "too large");
    return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, step, flags, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag /*flags*/, cv::UMatUsageFlags /*usage*/) const override {
    return data != nullptr;
  }
  void deallocate(cv::UMatData* data) const override { cv::Mat::getStdAllocator()->deallocate(data); }

  const absl::Status& status() const { return status_; }

 private:
  size_t max_pixels_;
  mutable absl::Status status_;
};

absl::StatusOr<cv::Mat> DecodeWithOpenCv(absl::string_view bytes, int flags, size_t max_pixels) {
  LimitedAllocator allocator(max_pixels);
  cv::Mat image;
  image.allocator = &allocator;
  try {
    const cv::_InputArray input(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size()));
    cv::imdecode(input, flags, &image);
  } catch (const cv::Exception&) {
    image.release();
  }
  image.allocator = nullptr;
  RETURN_IF_ERROR(allocator.status());
  RETURN_IF_ERROR(Require(!image.empty(), "damaged, or not an image in JPEG, PNG, BMP, PNM, TIFF or WebP"));
  return image;
}

// OpenCV fills a truncated or corrupt JPEG with grey and carries on. libjpeg, called directly, tells us.
class JpegReader {
 public:
  JpegReader() {
    decoder_.err = jpeg_std_error(&errors_);
    errors_.error_exit = Fail;
    errors_.emit_message = [](j_common_ptr decoder, int level) {
      // Many webcams pad between markers, which harms nothing.
      if (level < 0 && !absl::StrContains(decoder->err->jpeg_message_table[decoder->err->msg_code], "extraneous")) {
        Fail(decoder);
      }
    };
    jpeg_create_decompress(&decoder_);
    decoder_.client_data = this;
  }
  ~JpegReader() { jpeg_destroy_decompress(&decoder_); }

  absl::Status Read(absl::string_view bytes, size_t max_pixels, int enough_side, cv::Mat& image, int& divisor) {
    if (setjmp(escape_) != 0) return absl::InvalidArgumentError(absl::StrCat("damaged JPEG: ", message_));
    jpeg_mem_src(&decoder_, reinterpret_cast<const uchar*>(bytes.data()), bytes.size());
    jpeg_read_header(&decoder_, TRUE);
    RETURN_IF_ERROR(CheckPixels(decoder_.image_width, decoder_.image_height, max_pixels));
    while (divisor < 8 && std::max(decoder_.image_width, decoder_.image_height) / (2 * divisor) >= enough_side)
      divisor *= 2;
    decoder_.scale_denom = divisor;
    const bool inks = decoder_.num_components == 4;
    decoder_.out_color_space = inks ? JCS_CMYK : JCS_EXT_BGR;
    jpeg_start_decompress(&decoder_);
    image.create(static_cast<int>(decoder_.output_height), static_cast<int>(decoder_.output_width),
                 inks ? CV_8UC4 : CV_8UC3);
    for (int y = 0; y < image.rows; ++y) {
      uchar* row = image.ptr(y);
      jpeg_read_scanlines(&decoder_, &row, 1);
    }
    return absl::OkStatus();
  }

 private:
  [[noreturn]] static void Fail(j_common_ptr decoder) {
    auto* reader = static_cast<JpegReader*>(decoder->client_data);
    decoder->err->format_message(decoder, reader->message_);
    std::longjmp(reader->escape_, 1);
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  char message_[JMSG_LENGTH_MAX] = {};
};

cv::Mat ToBgr(cv::Mat image) {
  if (image.depth() != CV_8U) image.convertTo(image, CV_8U, image.depth() == CV_16U ? 1.0 / 257 : 255);
  if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
  if (image.channels() != 4) return image;
  cv::Mat alpha;
  cv::extractChannel(image, alpha, 3);
  alpha.convertTo(alpha, CV_32F, 1.0 / 255);
  cv::cvtColor(image, image, cv::COLOR_BGRA2BGR);
  cv::blendLinear(image, cv::Mat(image.size(), CV_8UC3, cv::Scalar::all(128)), alpha, 1 - alpha, image);
  return image;
}

std::string Encode(const char* extension, const cv::Mat& image, const std::vector<int>& settings = {}) {
  std::vector<uchar> bytes;
  cv::imencode(extension, image, bytes, settings);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

absl::StatusOr<ReducedImage> DecodeReduced(absl::string_view bytes, int enough_side, size_t max_pixels) {
  const bool jpeg = absl::StartsWith(bytes, "\xFF\xD8");
  cv::Mat image;
  int divisor = 1;
  if (jpeg) {
    RETURN_IF_ERROR(JpegReader().Read(bytes, max_pixels, enough_side, image, divisor));
  } else {
    ASSIGN_OR_RETURN(image, DecodeWithOpenCv(bytes, cv::IMREAD_UNCHANGED, max_pixels));
  }
  // Only IMREAD_COLOR applies EXIF rotation and converts printing inks. Its flags for reducing are 8 times the divisor.
  const bool tagged = absl::StrContains(bytes.substr(0, 1 << 16), jpeg ? "Exif" : "eXIf");
  if (!tagged && !(jpeg && image.channels() == 4)) return ReducedImage{ToBgr(image), divisor};
  ASSIGN_OR_RETURN(image, DecodeWithOpenCv(bytes, cv::IMREAD_COLOR | (divisor > 1 ? 8 * divisor : 0), max_pixels));
  return ReducedImage{image, divisor};
}

absl::StatusOr<cv::Mat> DecodeImage(absl::string_view bytes, size_t max_pixels) {
  ASSIGN_OR_RETURN(const ReducedImage whole, DecodeReduced(bytes, INT_MAX, max_pixels));
  return whole.picture;
}

absl::StatusOr<cv::Mat> ReadImage(const Path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxImageBytes));
  absl::StatusOr<cv::Mat> image = DecodeImage(bytes);
  return image.ok() ? image : About(path.string(), image.status());
}

absl::StatusOr<cv::Mat> DecodeDepth(absl::string_view bytes) {
  ASSIGN_OR_RETURN(cv::Mat depth, DecodeWithOpenCv(bytes, cv::IMREAD_UNCHANGED, kMaxImagePixels));
  RETURN_IF_ERROR(Require(depth.type() == CV_16UC1, "depth must be one 16-bit channel of millimetres"));
  depth.setTo(0, depth == 65535);
  return depth;
}

absl::StatusOr<cv::Mat> ReadDepth(const Path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxImageBytes));
  absl::StatusOr<cv::Mat> depth = DecodeDepth(bytes);
  return depth.ok() ? depth : About(path.string(), depth.status());
}

std::string EncodeJpeg(const cv::Mat& image, int quality) {
  return Encode(".jpg", image, {cv::IMWRITE_JPEG_QUALITY, quality, cv::IMWRITE_JPEG_OPTIMIZE, 1});
}

std::string EncodePng(const cv::Mat& image) { return Encode(".png", image); }

std::string EncodeMask(const cv::Mat& mask) {
  return Encode(".png", mask, {cv::IMWRITE_PNG_BILEVEL, 1, cv::IMWRITE_PNG_COMPRESSION, 6});
}

absl::Status WriteImage(const Path& path, const cv::Mat& image) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  RETURN_IF_ERROR(Require(extension == ".png" || extension == ".jpg" || extension == ".jpeg", path.string(),
                          ": the name must end in .png or .jpg"));
  return WriteFile(path, Encode(extension.c_str(), image));
}

bool HasImageExtension(const Path& path) {
  static const std::set<std::string> extensions = {".bmp", ".jfif", ".jpeg", ".jpg",  ".pgm",
                                                   ".png", ".ppm",  ".tif",  ".tiff", ".webp"};
  return extensions.contains(absl::AsciiStrToLower(path.extension().string()));
}

absl::StatusOr<std::vector<ImageFile>> ListImages(const Path& folder) {
  std::vector<ImageFile> images;
  std::map<std::string, Path> depths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const Path& path = entry.path();
    std::error_code ignored;
    if (path.filename().string().starts_with('.') || !HasImageExtension(path) || entry.is_directory(ignored)) continue;
    if (path.stem().extension() == ".depth") {
      depths[path.stem().stem()] = path;
    } else {
      images.push_back({.colour = path});
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), folder.string());
  if (images.empty()) return absl::NotFoundError(absl::StrCat(folder.string(), ": the folder holds no images"));
  std::ranges::sort(images, NaturalLess, [](const ImageFile& file) { return absl::string_view(file.colour.native()); });
  for (ImageFile& image : images) {
    const std::string stem = image.colour.stem();
    if (auto depth = depths.find(std::string(absl::StripSuffix(stem, ".color"))); depth != depths.end()) {
      image.depth = depth->second;
    }
  }
  return images;
}

cv::Mat Grey(const cv::Mat& picture) {
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

cv::Mat Shrink(const cv::Mat& image, int max_side) {
  const double scale = static_cast<double>(max_side) / std::max(image.cols, image.rows);
  if (scale >= 1) return image;
  cv::Mat small;
  const cv::Size size(std::max(1, cvRound(image.cols * scale)), std::max(1, cvRound(image.rows * scale)));
  cv::resize(image, small, size, 0, 0, cv::INTER_AREA);
  return small;
}

}  // namespace koalition
