#include "concept_server/api.h"

#include <future>
#include <opencv2/imgproc.hpp>

#include "common/api/concept_calls.h"
#include "common/api/landmark_calls.h"
#include "common/api/model_calls.h"
#include "common/api/watch.h"
#include "common/vision/image_io.h"
#include "concept_server/edits.h"
#include "concept_server/judge.h"
#include "robot_agent/learner.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Api : public testing::Test {
 protected:
  Api() { Start(); }

  void Start() {
    service_.reset();
    hub_ = OpenNode({"hub", v1::COORDINATOR}, disk_, clock_);
    publisher_.emplace(*hub_);
    service_ = MakeApi(*hub_, *publisher_, [] { return v1::TeamStatus(); });
  }

  void See(const std::string& robot, uint64_t object, const std::string& place = "", double from_degrees = 0) {
    clock_.Advance(60);
    const auto node = OpenNode({robot}, NewDisk(), clock_);
    NewSighting sighting = DrawSighting(object, from_degrees, 2);
    sighting.place = place;
    Learner(*node).Submit(sighting);
    ASSERT_OK(Sync(*node, *hub_));
    ASSERT_TRUE(Judge(*hub_, {}).Step().value());
  }

  // The events up to now, as words. It moves the cursor on.
  std::vector<std::string> Events(std::string& cursor) {
    v1::WatchRequest request;
    request.set_cursor(cursor);
    const auto response = Parsed<v1::WatchResponse>(Watch(*hub_, request)().value().value());
    cursor = response.cursor();
    std::vector<std::string> words;
    for (const v1::Event& event : response.events()) {
      words.push_back(event.has_judged()    ? "judged " + event.judged().robot()
                      : event.has_changed() ? "changed " + event.changed().name()
                                            : "removed");
    }
    return words;
  }

  absl::StatusOr<std::string> Name(const std::string& name, const std::string& request_id) {
    v1::UpdateConceptRequest request;
    request.set_concept_id(First().id());
    request.set_name(name);
    request.set_request_id(request_id);
    return service_->Call("UpdateConcept", request);
  }

  v1::Concept First() { return ListConcepts(*hub_, {})->concepts(0); }

  ManualClock clock_;
  Disk disk_ = NewDisk();
  std::unique_ptr<Node> hub_;
  std::optional<Publisher> publisher_;
  std::unique_ptr<Service> service_;
};

TEST_F(Api, PagesGiveEachSightingOnceWhileTheTeamLearns) {
  for (int object = 1; object <= 6; ++object) See("ada", object);
  v1::ListSightingsRequest request;
  request.set_page_size(2);
  std::set<std::string> ids;
  int early = 0;
  do {
    const v1::ListSightingsResponse page = ListSightings(*hub_, request).value();
    EXPECT_LE(page.sightings_size(), 2);
    for (const v1::Sighting& sighting : page.sightings()) {
      EXPECT_TRUE(ids.insert(sighting.id()).second);
      early += sighting.robot() == "ada" ? 1 : 0;
    }
    See("ben", 100 + ids.size());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(early, 6);
  request.set_page_token("nonsense");
  EXPECT_ERROR(ListSightings(*hub_, request), "page_token");
}

TEST_F(Api, FiltersSightingsByRobotPlaceTimeAndName) {
  See("ada", 1, "hall");
  ASSERT_OK(Name("Blue mug", ""));
  See("ben", 2, "hall");
  See("ada", 3, "lab");
  const auto times = [&](const std::function<void(v1::ListSightingsRequest&)>& set) {
    v1::ListSightingsRequest request;
    set(request);
    const v1::ListSightingsResponse page = ListSightings(*hub_, request).value();
    std::set<std::string> minutes;
    for (const v1::Sighting& sighting : page.sightings()) minutes.insert(sighting.time().substr(14, 2));
    return minutes;
  };
  EXPECT_THAT(times([](auto& r) { r.set_robot("ada"); }), ElementsAre("01", "03"));
  EXPECT_THAT(times([](auto& r) { r.set_robot("ada"), r.set_place("hall"); }), ElementsAre("01"));
  EXPECT_THAT(times([](auto& r) { r.set_since("1970-01-01T00:02:00Z"), r.set_until("1970-01-01T01:03:00+01:00"); }),
              ElementsAre("02"));
  EXPECT_THAT(times([](auto& r) { r.set_name("MUG"); }), ElementsAre("01"));
}

TEST_F(Api, WatchResumesAcrossARestartAndTellsNothingForgotten) {
  std::string cursor;
  EXPECT_THAT(Events(cursor), IsEmpty());
  std::string start = cursor;
  See("ada", 1);
  EXPECT_THAT(Events(cursor), ElementsAre("judged ada", "changed "));
  ASSERT_OK(Name("mug", ""));
  Start();
  EXPECT_THAT(Events(cursor), ElementsAre("changed mug"));
  EXPECT_THAT(Events(cursor), IsEmpty());
  v1::ForgetConceptRequest forget;
  forget.set_concept_id("mug");
  ASSERT_OK(ForgetConcept(*hub_, forget));
  EXPECT_THAT(Events(start), ElementsAre("judged ", "removed", "removed", "removed"));
}

TEST_F(Api, WatchRefusesTheCursorOfAnotherHistory) {
  See("ada", 1);
  const MemoryStore::Contents backup = *disk_;
  See("ada", 2);
  v1::WatchRequest request;
  Events(*request.mutable_cursor());
  *disk_ = backup;
  Start();
  for (const int object : {3, 4}) {
    EXPECT_TRUE(absl::IsOutOfRange(Watch(*hub_, request)().status()));
    See("ada", object);
  }
}

TEST(EventTable, KeepsTheLatestAndRefusesACursorBeforeThem) {
  MemoryStore store;
  koalition::Events events(store, 3);
  std::vector<std::string> cursors = {events.Head()};
  for (int i = 0; i < 5; ++i) events.Add(Events::Kind::kConcept, "id", i), cursors.push_back(events.Head());
  EXPECT_EQ(store.Scan("", "", Store::kAll).size(), 3);
  EXPECT_ERROR(events.After(cursors[0], 9), "expired");
  EXPECT_ERROR(events.After(cursors[1], 9), "expired");
  EXPECT_EQ(events.After(cursors[3], 9)->size(), 2);
}

TEST_F(Api, ARequestWithAnIdIsCarriedOutOnce) {
  See("ada", 1);
  std::vector<std::future<absl::StatusOr<std::string>>> tries;
  for (int i = 0; i < 4; ++i) tries.push_back(std::async(std::launch::async, [&] { return Name("mug", "one"); }));
  std::set<std::string> answers;
  for (auto& each : tries) answers.insert(each.get().value());
  ASSERT_EQ(answers.size(), 1);
  EXPECT_EQ(Parsed<v1::Concept>(*answers.begin()).edits_size(), 1);
  ASSERT_OK(Name("cup", "two"));
  EXPECT_EQ(Name("mug", "one").value(), *answers.begin());
  EXPECT_ERROR(Name("hat", "one"), "another request");
  Start();
  EXPECT_TRUE(absl::IsAborted(Name("mug", "one").status()));
  EXPECT_EQ(First().name(), "cup");
}

TEST_F(Api, ListsAndGetsPlacesLandmarksAndModels) {
  for (const char* name : {"exit", "a/b"}) {
    v1::AddLandmarkRequest add;
    add.set_name(name);
    add.add_images(EncodePng(DrawRoom(name[0])));
    ASSERT_OK(service_->Call("AddLandmark", add));
  }
  v1::TeachPlaceRequest teach;
  teach.set_place("hall");
  teach.set_lesson("one");
  teach.add_samples()->add_objects("coat");
  ASSERT_OK(service_->Call("TeachPlace", teach));
  EXPECT_EQ(ListPlaces(*hub_, {})->places(0).ShortDebugString(), R"(name: "hall" lessons: 1 samples: 1)");
  v1::ListLandmarksRequest landmarks;
  landmarks.set_page_size(1);
  landmarks.set_page_token(ListLandmarks(*hub_, landmarks)->next_page_token());
  EXPECT_EQ(ListLandmarks(*hub_, landmarks)->ShortDebugString(), R"(landmarks { name: "exit" })");
  v1::GetModelRequest model;
  model.set_kind(v1::LANDMARKS);
  EXPECT_EQ(GetModel(*hub_, model)->version(), 2);
  model.set_version(3);
  EXPECT_TRUE(absl::IsNotFound(GetModel(*hub_, model).status()));
}

TEST_F(Api, DrawsTheAverageSilhouette) {
  See("ada", 1);
  v1::GetConceptRequest request;
  request.set_concept_id(First().id());
  request.set_silhouette(true);
  const cv::Mat silhouette = Grey(DecodeImage(GetConcept(*hub_, request)->silhouette()).value());
  EXPECT_EQ(silhouette.at<uint8_t>(16, 16), 255);
  EXPECT_EQ(silhouette.at<uint8_t>(0, 0), 0);
}

TEST_F(Api, GivesBoxesInTheWholePictureAlthoughItDecodesALargeOneReduced) {
  See("ada", 1);
  const DrawnObject object(1);
  cv::Mat picture = DrawnCamera(1).Shoot(&object, 10);
  const auto find = [&] {
    v1::RecognizeRequest request;
    request.set_image(EncodeJpeg(picture, 95));
    return Recognize(*hub_, request)->detections(0);
  };
  const v1::Detection small = find();
  cv::resize(picture, picture, {}, 10, 10);
  const v1::Detection large = find();
  EXPECT_EQ(large.concept_id(), First().id());
  EXPECT_NEAR(large.box().x(), 10 * small.box().x(), 20);
  EXPECT_NEAR(large.box().height(), 10 * small.box().height(), 30);
}

}  // namespace

}  // namespace koalition
