#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <vector>

#include "common/base/files.h"
#include "common/base/worker.h"
#include "common/net/address.h"

namespace koalition {

// Forwards TCP connections to a port on loopback, and counts their bytes, both ways together.
class CountingProxy {
 public:
  explicit CountingProxy(const std::string& target) : target_(Loopback(Address::Parse(target)->port)) {
    socklen_t size = sizeof own_;
    if (bind(listener_.get(), Generic(own_), size) != 0 || listen(listener_.get(), 8) != 0) abort();
    getsockname(listener_.get(), Generic(own_), &size);
    worker_.emplace([this] { return Step(), 0.0; });
  }

  std::string address() const { return absl::StrCat("127.0.0.1:", ntohs(own_.sin_port)); }
  size_t bytes() const { return bytes_; }

 private:
  static sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }
  static sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

  void Step() {
    std::vector<pollfd> watched = {{listener_.get(), POLLIN}};
    for (const Descriptor& end : ends_) watched.push_back({end.get(), POLLIN});
    poll(watched.data(), watched.size(), 50);
    for (size_t i = 0; i < ends_.size(); ++i) {
      if (watched[i + 1].revents == 0) continue;
      char buffer[1 << 16];
      const ssize_t count = read(ends_[i].get(), buffer, sizeof buffer);
      if (count > 0 && send(ends_[i ^ 1].get(), buffer, count, MSG_NOSIGNAL) == count) {
        bytes_ += count;
      } else {
        ends_[i] = Descriptor();
        ends_[i ^ 1] = Descriptor();
      }
    }
    if (watched[0].revents == 0) return;
    ends_.emplace_back(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connect(ends_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get(), Generic(target_),
                sizeof target_) != 0) {
      ends_.resize(ends_.size() - 2);
    }
  }

  sockaddr_in target_;
  sockaddr_in own_ = Loopback(0);
  Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::vector<Descriptor> ends_;  // In pairs.
  std::atomic<size_t> bytes_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace koalition
