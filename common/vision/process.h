#pragma once

namespace koalition {

// Sets OpenCV and the allocator up for our work. Call it first, before any thread starts.
void SetUpProcess();

}  // namespace koalition
