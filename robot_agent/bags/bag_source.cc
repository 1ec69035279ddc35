#include "robot_agent/bags/bag_source.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "robot_agent/bags/bag_file.h"
#include "robot_agent/bags/ros_image.h"

namespace koalition {

namespace {

bool IsBagFile(const Path& path) {
  return (path.extension() == ".mcap" || path.extension() == ".db3") && !path.filename().string().starts_with('.');
}

absl::StatusOr<std::unique_ptr<BagFile>> OpenFile(const Path& path) {
  return path.extension() == ".mcap" ? OpenMcap(path) : OpenSqliteBag(path);
}

class BagSource : public FrameSource {
 public:
  BagSource(std::vector<Path> files, std::string topic, bool compressed)
      : files_(std::move(files)), topic_(std::move(topic)), compressed_(compressed) {}

  Result Next() override {
    const absl::StatusOr<std::optional<Frame>> frame = Read();
    if (!frame.ok()) return About(absl::StrCat(files_[opened_ - 1].string(), ", frame ", index_++), frame.status());
    return frame->has_value() ? Result(**frame) : End();
  }

 private:
  absl::StatusOr<std::optional<Frame>> Read() {
    std::optional<BagMessage> message;
    while (!message) {
      if (!file_ && opened_ == files_.size()) return std::nullopt;
      if (!file_) {
        ASSIGN_OR_RETURN(file_, OpenFile(files_[opened_++]));
      }
      ASSIGN_OR_RETURN(message, file_->Next(topic_));
      if (!message) file_.reset();
    }
    ASSIGN_OR_RETURN(const cv::Mat image, DecodeRosImage(message->payload, compressed_));
    // A recorder's clock may be set back.
    if (latest_ && message->nanoseconds > *latest_)
      seconds_ += static_cast<double>(message->nanoseconds - *latest_) / 1e9;
    latest_ = message->nanoseconds;
    return Frame{.image = image, .index = index_++, .seconds = seconds_};
  }

  const std::vector<Path> files_;
  const std::string topic_;
  const bool compressed_;
  size_t opened_ = 0;
  std::unique_ptr<BagFile> file_;
  int64_t index_ = 0;
  std::optional<uint64_t> latest_;
  double seconds_ = 0;
};

}  // namespace

std::vector<Path> BagFiles(const Path& path) {
  std::error_code error;
  if (!is_directory(path, error)) return IsBagFile(path) ? std::vector{path} : std::vector<Path>();
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    if (IsBagFile(entry)) files.push_back(entry);
  }
  std::ranges::sort(files, [](const Path& a, const Path& b) { return NaturalLess(a.native(), b.native()); });
  return files;
}

absl::StatusOr<std::unique_ptr<FrameSource>> OpenBag(std::vector<Path> files, const std::string& topic) {
  const auto file = OpenFile(files[0]);
  const auto types = file.ok() ? (*file)->Topics() : file.status();
  RETURN_IF_ERROR(About(files[0].string(), types.status()));
  std::vector<std::string> topics;
  for (const auto& [name, type] : *types) {
    if (type.starts_with("sensor_msgs/") && type.ends_with("Image")) topics.push_back(name);
  }
  RETURN_IF_ERROR(Require(!topics.empty(), files[0].string(), " has no topic of images"));
  const auto chosen = std::ranges::find_if(topics, [&](const std::string& name) {
    return name == topic || name == "/" + topic || (topic.empty() && topics.size() == 1);
  });
  RETURN_IF_ERROR(Require(chosen != topics.end(), files[0].string(), ": give --topic, as one of ",
                          Printable(absl::StrJoin(topics, ", "))));
  return std::make_unique<BagSource>(std::move(files), *chosen, types->at(*chosen).ends_with("CompressedImage"));
}

}  // namespace koalition
