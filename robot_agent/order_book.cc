#include "robot_agent/order_book.h"

#include <algorithm>
#include <string>
#include <utility>

namespace koalition {

void OrderBook::Set(const std::string& id, v1::OrderStatus::State state, const std::string& text) {
  constexpr size_t kKept = 8;
  const std::lock_guard lock(mutex_);
  auto order = std::ranges::find(orders_, id, &v1::OrderStatus::id);
  if (order == orders_.end()) order = orders_.emplace(order);
  news_ |= order->state() != state;
  order->set_id(id);
  order->set_state(state);
  order->set_text(text);
  if (orders_.size() <= kKept) return;
  const auto ended =
      std::ranges::find_if(orders_, [](const auto& each) { return each.state() != v1::OrderStatus::RUNNING; });
  orders_.erase(ended == orders_.end() ? orders_.begin() : ended);
}

void OrderBook::Report(v1::NodeStatus& status) const {
  const std::lock_guard lock(mutex_);
  for (const v1::OrderStatus& order : orders_) {
    *status.add_orders() = order;
    status.mutable_orders()->rbegin()->set_robot(status.name());
  }
}

bool OrderBook::TakeNews() {
  const std::lock_guard lock(mutex_);
  return std::exchange(news_, false);
}

}  // namespace koalition
