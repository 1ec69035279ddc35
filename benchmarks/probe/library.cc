#include "benchmarks/probe/probes.h"
#include "common/base/worker.h"
#include "common/concepts/recognition.h"
#include "common/knowledge/judging.h"
#include "common/knowledge/view_codec.h"
#include "common/vision/image_io.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

constexpr int kViews = 6;
constexpr int kStepDegrees = 30;
constexpr int kQueries = 300;
constexpr int kClutteredQueries = 40;

// From another camera, between two of the views.
cv::Mat Query(int object, bool cluttered) {
  const DrawnObject drawn(object);
  const double degrees = kStepDegrees * (object % (kViews - 1) + SeededRandom(object).Uniform());
  DrawnCamera camera(1'000'000 + object);
  if (!cluttered) return camera.Shoot(&drawn, degrees);
  cv::Mat room = DrawRoom(object);
  drawn.Paint(room, {160, 120}, 140, degrees);
  return camera.Capture(room);
}

}  // namespace

// FOLDER COUNT PICTURES: adds drawn objects to a coordinator's folder until it has that many. Each is a concept whose
// sighting's last frame is its number. Unless PICTURES is empty, their frames, and queries, go there as
// NUMBER-VIEW.jpg.
void MakeLibrary(const Arguments& arguments) {
  const auto node = OpenFolder(arguments.at(0), {"hub", v1::COORDINATOR});
  const Path pictures = arguments.at(2);
  const auto save = [&](const char* kind, size_t object, int view, const cv::Mat& picture) {
    if (!pictures.empty())
      Must(MakeFolder(pictures / kind)),
          Must(WriteImage(pictures / kind / absl::StrCat(object, "-", view, ".jpg"), picture));
  };
  const size_t first = node->library()->concepts.size();
  ParallelFor(std::stoi(arguments.at(1)) - first, [&](size_t i) {
    const size_t object = first + i;
    const DrawnObject drawn(object);
    DrawnCamera camera(object);
    std::vector<Cutout> cutouts;
    for (int view = 0; view < kViews; ++view) {
      const cv::Mat picture = camera.Shoot(&drawn, view * kStepDegrees);
      save("frames", object, view, picture);
      const Segmentation found = SegmentPicture(picture);
      cutouts.push_back(CutOut(picture, found.size, found.regions.at(0), node->profile().cutout_side));
    }
    if (object < kQueries) save("queries", object, 0, Query(static_cast<int>(object), false));
    if (object < kClutteredQueries) save("cluttered", object, 0, Query(static_cast<int>(object), true));
    const std::string blob = EncodeViews(cutouts, node->profile());
    v1::SightingBody body = NewSightingBody(node->profile());
    body.set_last_frame(object);
    v1::VerdictBody verdict;
    verdict.set_kind(v1::COMPLEMENTARY);
    Must(node->Transact([&](Transaction& transaction) {
      ASSIGN_OR_RETURN(const RecordId id, transaction.journal.Write(v1::Record::SIGHTING, body, "", {blob}));
      return transaction.journal.Write(v1::Record::VERDICT, verdict, id).status();
    }));
  });
}

// FOLDER PICTURES: how often the search names the right object, with long lists and with none.
void ProbeSearch(const Arguments& arguments) {
  const auto node = OpenFolder(arguments.at(0), {"hub", v1::COORDINATOR});
  const std::vector<ImageFile> files = ListImages(arguments.at(1)).value();
  Library library = *node->library();
  Figures figures;
  for (const std::string way : {"indexed", "exhaustive"}) {
    library.exhaustive = way == "exhaustive";
    std::vector<double> times;
    for (const ImageFile& file : files) {
      const cv::Mat picture = ReadImage(file.colour).value();
      std::vector<Detection> found;
      times.push_back(Milliseconds(
          [&] { found = RecognizePicture(picture, node->classifier(), node->profile(), library, CueChoice::kAll); }));
      if (found.empty() || !found[0].recognition.match) continue;
      const auto object = node->Read([&](Transaction& transaction) {
        return transaction.tables.Sighting(found[0].recognition.match->sightings[0]->id).value().body().last_frame();
      });
      figures[way + (object.value() == std::stoi(file.colour.stem()) ? "_right" : "_wrong")] +=
          100.0 / static_cast<double>(files.size());
    }
    figures[way + "_ms"] = Percentile(times, 50);
  }
  Print(figures);
}

}  // namespace koalition
