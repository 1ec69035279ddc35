#pragma once

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "cli/output.h"

namespace koalition {

// Gets a line for each of `count` images from `ask`, several at once if `parallel`, and gives them to `take` in order,
// after printing them if `json`. A line with an error is named and skipped instead. Returns how many were.
template <typename Ask, typename Take>
absl::StatusOr<size_t> ForEachImage(size_t count, bool parallel, bool json, Ask ask, Take take) {
  Progress progress("images");
  std::deque<std::future<std::invoke_result_t<Ask, size_t>>> calls;
  const size_t window = parallel ? std::min(8U, std::thread::hardware_concurrency()) + 2 : 1;
  size_t skipped = 0;
  for (size_t done = 0; done < count; ++done, calls.pop_front()) {
    while (calls.size() < window && done + calls.size() < count)
      calls.push_back(std::async(std::launch::async, ask, done + calls.size()));
    ASSIGN_OR_RETURN(const auto line, calls.front().get());
    if (json || line.has_error()) progress.Clear();
    if (json) PrintJson(line);
    if (line.has_error() && count == 1) return absl::InvalidArgumentError(line.error());
    if (line.has_error()) PrintError(line.error()), ++skipped;
    if (!line.has_error()) RETURN_IF_ERROR(take(done, line));
    progress.Show(static_cast<int64_t>(done) + 1, static_cast<int64_t>(count));
  }
  return skipped;
}

}  // namespace koalition
