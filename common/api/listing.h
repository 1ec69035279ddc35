#pragma once

#include <google/protobuf/message.h>

#include <algorithm>
#include <string>

#include "absl/time/time.h"
#include "common/base/status.h"

namespace koalition {

// What every List call has in common: whichever of the filters and paging fields its request has.
class Listing {
 public:
  static absl::StatusOr<Listing> Of(const google::protobuf::Message& request);

  bool HasName(absl::string_view name) const;
  bool HasRobot(const std::string& robot) const { return robot_.empty() || robot == robot_; }
  bool HasPlace(const std::string& place) const { return place_.empty() || place == place_; }
  bool HasTime(int64_t wall_millis) const;
  // In RFC 3339. An empty one passes only if no time was asked for.
  bool HasTime(const std::string& time) const;

  // The key of the previous page's last item; empty for the first page.
  const std::string& after() const { return after_; }
  size_t size() const { return size_; }

  // Sorts `items` by their keys, keeps this page of them, and returns the next page's token.
  template <typename Item, typename KeyOf>
  std::string KeepPage(google::protobuf::RepeatedPtrField<Item>& items, KeyOf key_of) const {
    KeepIf(items, [&](const Item& item) { return key_of(item) > after_; });
    std::stable_sort(items.pointer_begin(), items.pointer_end(),
                     [&](const Item* a, const Item* b) { return key_of(*a) < key_of(*b); });
    if (items.size() <= size_) return "";
    items.erase(items.begin() + size_, items.end());
    return Token(key_of(*items.rbegin()));
  }

  template <typename Item, typename Keep>
  static void KeepIf(google::protobuf::RepeatedPtrField<Item>& items, Keep keep) {
    items.erase(std::remove_if(items.begin(), items.end(), std::not_fn(keep)), items.end());
  }

 private:
  static std::string Token(const std::string& key);

  std::string name_;
  std::string robot_;
  std::string place_;
  absl::Time since_ = absl::InfinitePast();
  absl::Time until_ = absl::InfiniteFuture();
  std::string after_;
  size_t size_ = 0;
};

}  // namespace koalition
