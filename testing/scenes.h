#pragma once

#include <opencv2/core/mat.hpp>

#include "common/concepts/observer.h"
#include "simulator/turntable.h"

namespace koalition {

// A cluttered room, with edges and texture everywhere.
cv::Mat DrawRoom(uint64_t seed, cv::Size size = {320, 240});

// One of three kinds of place: upright books, level steps, or round things.
cv::Mat DrawPlace(int kind, uint64_t seed);

// An object as a camera sees it on a cloth, cut out.
Cutout DrawCutout(uint64_t object, double azimuth_degrees, uint64_t camera = 1);

// A view every 20 degrees.
NewSighting DrawSighting(uint64_t object, double from_degrees, int views, uint64_t camera = 1);

}  // namespace koalition
