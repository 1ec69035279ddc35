// MCAP is read from its start and without its index, which a recorder that lost power never wrote.

#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "robot_agent/bags/bag_file.h"

namespace koalition {

namespace {

constexpr absl::string_view kMagic = "\x89MCAP0\r\n";
constexpr size_t kMaxNameBytes = 256;
enum Opcode { kFooter = 2, kSchema = 3, kChannel = 4, kMessage = 5, kChunk = 6, kEndOfData = 15 };

// `step` moves some bytes, and returns how many more it expects: 0 at a frame's end, and nothing for damage.
using Step = std::function<std::optional<size_t>(absl::string_view in, size_t& read, char* out, size_t& written)>;

absl::StatusOr<std::string> Inflate(absl::string_view bytes, const Step& step) {
  std::string whole;
  std::vector<char> buffer(1 << 17);
  for (std::optional<size_t> more = 1; more != 0 || !bytes.empty();) {
    size_t read = bytes.size();
    size_t written = buffer.size();
    more = step(bytes, read, buffer.data(), written);
    RETURN_IF_ERROR(Require(more && read + written > 0 && whole.size() + written <= kMaxBagBytes,
                            "compressed data is damaged, or over 256 MiB"));
    whole.append(buffer.data(), written);
    bytes.remove_prefix(read);
  }
  return whole;
}

absl::StatusOr<std::string> Unlz4(absl::string_view bytes) {
  LZ4F_dctx* context = nullptr;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  const std::shared_ptr<LZ4F_dctx> owner(context, LZ4F_freeDecompressionContext);
  return Inflate(bytes, [&](absl::string_view in, size_t& read, char* out, size_t& written) {
    const size_t result = LZ4F_decompress(context, out, &written, in.data(), &read, nullptr);
    return LZ4F_isError(result) != 0 ? std::nullopt : std::optional(result);
  });
}

class Mcap : public BagFile {
 public:
  explicit Mcap(const Path& path) : file_(path, std::ios::binary) {}

  bool Rewind() {
    file_.clear();
    file_.seekg(0);
    chunk_reader_ = ByteReader("");
    ended_ = false;
    return Read(kMagic.size()) == kMagic;
  }

  // The summary lists them, if there is one. Otherwise a channel may begin anywhere.
  absl::StatusOr<std::map<std::string, std::string>> Topics() override {
    file_.seekg(-static_cast<int>(29 + kMagic.size()), std::ios::end);
    const std::string tail = Read(29 + kMagic.size());
    const uint64_t summary = tail.ends_with(std::string(kMagic)) && tail[0] == kFooter
                                 ? ByteReader(absl::ClippedSubstr(tail, 9)).Number(8)
                                 : 0;
    for (const uint64_t start : {summary, uint64_t{kMagic.size()}}) {
      Rewind();
      if (start == 0 || !types_.empty()) continue;
      file_.seekg(static_cast<std::streamoff>(start));
      while (!ended_) Next("").IgnoreError();
    }
    Rewind();
    return types_;
  }

  absl::StatusOr<std::optional<BagMessage>> Next(const std::string& topic) override {
    while (!ended_) {
      ASSIGN_OR_RETURN(const int opcode, NextRecord());
      ByteReader body(record_);
      if (opcode == kChunk) RETURN_IF_ERROR(OpenChunk(body));
      const uint64_t id = body.Number(2);
      if (opcode == kSchema) schemas_[id] = std::string(body.Counted().substr(0, kMaxNameBytes));
      if (opcode == kChannel && types_.size() < 65'536) {
        const std::string& type = schemas_[body.Number(2)];
        types_[topics_[id] = std::string(body.Counted().substr(0, kMaxNameBytes))] = type;
      }
      if (opcode != kMessage || topic.empty() || topics_[id] != topic) continue;
      body.Number(4);
      BagMessage message{body.Number(8)};
      body.Number(8);
      message.payload = std::string(body.Bytes(body.left()));
      return message;
    }
    return std::nullopt;
  }

 private:
  // In pieces, so that a false length takes no more memory than the file has bytes.
  std::string Read(size_t count) {
    std::string bytes;
    while (bytes.size() < count && file_) {
      const size_t before = bytes.size();
      bytes.resize(std::min(count, before + (1 << 20)));
      bytes.resize(before + file_.read(&bytes[before], static_cast<std::streamsize>(bytes.size() - before)).gcount());
    }
    return bytes;
  }

  absl::StatusOr<int> NextRecord() {
    if (chunk_reader_.whole() && chunk_reader_.left() > 0) {
      const auto opcode = static_cast<int>(chunk_reader_.Number(1));
      record_ = std::string(chunk_reader_.Counted(8));
      RETURN_IF_ERROR(Require(chunk_reader_.whole() && opcode != kChunk, "a chunk is damaged"));
      return opcode;
    }
    const std::string head = Read(9);
    ByteReader reader(head);
    const auto opcode = static_cast<int>(reader.Number(1));
    const uint64_t size = reader.Number(8);
    const bool whole = reader.whole() && size <= kMaxBagBytes && (record_ = Read(size)).size() == size;
    ended_ = !whole || opcode == kEndOfData || opcode == kFooter;
    RETURN_IF_ERROR(Require(whole, "the file is cut short, or has a record over 256 MiB"));
    return opcode;
  }

  absl::Status OpenChunk(ByteReader body) {
    body.Bytes(28);  // Times, size and checksum.
    const absl::string_view compression = body.Counted();
    const absl::string_view bytes = body.Counted(8);
    RETURN_IF_ERROR(Require(body.whole() && (compression.empty() || compression == "zstd" || compression == "lz4"),
                            "a chunk is damaged, or not zstd or lz4"));
    ASSIGN_OR_RETURN(chunk_, compression.empty()     ? std::string(bytes)
                             : compression == "zstd" ? Unzstd(bytes)
                                                     : Unlz4(bytes));
    chunk_reader_ = ByteReader(chunk_);
    return absl::OkStatus();
  }

  std::ifstream file_;
  bool ended_ = false;
  std::string record_;
  std::string chunk_;
  ByteReader chunk_reader_{""};
  std::map<uint64_t, std::string> schemas_;
  std::map<uint64_t, std::string> topics_;
  std::map<std::string, std::string> types_;
};

}  // namespace

absl::StatusOr<std::string> Unzstd(absl::string_view bytes) {
  const std::shared_ptr<ZSTD_DStream> stream(ZSTD_createDStream(), ZSTD_freeDStream);
  return Inflate(bytes, [&](absl::string_view in, size_t& read, char* out, size_t& written) {
    ZSTD_inBuffer from{in.data(), read, 0};
    ZSTD_outBuffer to{out, written, 0};
    const size_t result = ZSTD_decompressStream(stream.get(), &to, &from);
    read = from.pos;
    written = to.pos;
    return ZSTD_isError(result) != 0 ? std::nullopt : std::optional(result);
  });
}

absl::StatusOr<std::unique_ptr<BagFile>> OpenMcap(const Path& path) {
  auto file = std::make_unique<Mcap>(path);
  RETURN_IF_ERROR(Require(file->Rewind(), "it cannot be read, or is not an MCAP file"));
  return file;
}

}  // namespace koalition
