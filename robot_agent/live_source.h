#pragma once

#include <functional>

#include "robot_agent/frame_source.h"

namespace koalition {

enum class Feed {
  // Only the newest frame is kept. When the source ends, it is opened again.
  kCamera,
  // The writer may be a camera or a fast converter, so it is made to wait, and only frames that have waited half a
  // second are dropped. When it closes the pipe, the source ends.
  kPipe,
};

using SourceOpener = std::function<absl::StatusOr<std::unique_ptr<FrameSource>>()>;

// A source of the frames that other threads give to `push`, which waits as a pipe's writer does. It never ends.
struct PushedSource {
  std::unique_ptr<FrameSource> source;
  std::function<bool(Frame)> push;  // False once the source has been dropped.
};
PushedSource MakePushedSource();

// Reads a source on a thread of its own, so that a slow agent sees the present, and a stuck camera never blocks it.
// Fails if the first opening does. Frames keep their numbers across drops and reopenings, and take the clock's time.
absl::StatusOr<std::unique_ptr<FrameSource>> OpenLive(SourceOpener open, Feed feed);

}  // namespace koalition
