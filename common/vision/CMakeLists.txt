koalition_library(vision
  SOURCES background.cc byte_vectors.cc camera_motion.cc cues.cc depth_regions.cc difference.cc drawing.cc
          float_vectors.cc ground.cc image_io.cc keypoints.cc parallax.cc people.cc process.cc raw_image.cc region.cc
          segmenter.cc view.cc
  USES base hwy::hwy JPEG::JPEG opencv_calib3d opencv_core opencv_features2d opencv_imgcodecs opencv_imgproc
       opencv_objdetect)
# These loop over pixels, and -O2 does not vectorise.
set_source_files_properties(background.cc camera_motion.cc cues.cc difference.cc ground.cc
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
koalition_test(vision_test SOURCES image_io_test.cc matching_test.cc)
