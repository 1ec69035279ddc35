#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include "common/api/client.h"
#include "common/vision/image_io.h"
#include "integration_tests/program.h"
#include "koalition/v1/camera.pb.h"

namespace koalition {

namespace {

class Watcher {
 public:
  Watcher(const std::string& address, const std::string& cursor)
      : channel_(Dial(*Address::Parse(address), nullptr, kAnyNodeHost, kMaxApiMessageBytes).value()) {
    v1::WatchRequest request;
    request.set_cursor(cursor);
    reader_.reset(grpc::internal::ClientReaderFactory<v1::WatchResponse>::Create(
        channel_.get(), {"/koalition.v1.Koalition/Watch", grpc::internal::RpcMethod::SERVER_STREAMING}, &context_,
        request));
  }
  ~Watcher() { context_.TryCancel(); }

  absl::StatusOr<v1::WatchResponse> Next() {
    v1::WatchResponse response;
    if (reader_->Read(&response)) return response;
    return FromGrpc(reader_->Finish());
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReader<v1::WatchResponse>> reader_;
};

TEST_F(Program, WatchStreamsLiveAndAgainFromACursorBesideOneThatNeverReads) {
  Record("ada", 1, {{1}, {2}});
  const auto hub = Start(Server());
  const Watcher stuck(hub->Address(), "");
  Watcher live(hub->Address(), "");
  const std::string start = live.Next()->cursor();
  Run(Robot("ada", "ada") + At(hub->Address()) + Arguments{"--exit-when-synced"});
  const auto judged = [](Watcher& watcher) {
    std::vector<std::string> ids;
    while (ids.size() < 2) {
      const v1::WatchResponse response = watcher.Next().value();
      for (const v1::Event& event : response.events()) {
        if (event.has_judged()) ids.push_back(event.judged().concept_id());
      }
    }
    return ids;
  };
  const std::vector<std::string> first = judged(live);
  const std::vector<v1::Concept> concepts = Concepts(At(hub->Address()));
  EXPECT_THAT(first, testing::UnorderedElementsAre(concepts.at(0).id(), concepts.at(1).id()));
  Watcher late(hub->Address(), start);
  EXPECT_EQ(judged(late), first);
  EXPECT_ERROR(Watcher(hub->Address(), "AAAAAAAAAAEAAAAAAAAA").Next(), "another node's");
  EXPECT_EQ(hub->Stop(), 0);
}

TEST_F(Program, AnAgentLearnsFromPushedFramesAndShowsThemOnlyWhenAsked) {
  ExpectRefusal({"agent", "--name", "ada", "--data-dir", "ada", "--source", "grpc"}, "needs --listen");
  const auto hub = Start(Server());
  const auto ada = Start(Robot("ada", "grpc") + At(hub->Address()));
  const Client camera = Client::Connect(*Address::Parse(ada->Address()), nullptr, "koalition.v1.Camera").value();
  const Client api = Client::Connect(*Address::Parse(hub->Address()), nullptr).value();
  v1::PushFrameRequest request;
  const auto push = [&] { return camera.Call<v1::PushFrameResponse>("PushFrame", request).status(); };
  const DrawnObject object(1);
  const cv::Mat picture = DrawnCamera(1).Shoot(&object, 0);
  request.mutable_image()->set_data(picture.data, picture.total() * 3);
  request.mutable_image()->set_encoding("bgr8");
  request.mutable_image()->set_width(picture.cols);
  EXPECT_ERROR(push(), "image: the image's size does not fit");
  request.mutable_image()->set_height(picture.rows);
  request.mutable_pose()->set_x(2.5);
  EXPECT_ERROR(push(), "frame of reference");
  request.set_frame("map");
  Worker pusher([&] { return push().IgnoreError(), 0.1; });

  ASSERT_TRUE(Eventually([&] { return !Sightings(At(hub->Address())).empty(); }));
  EXPECT_EQ(Sightings(At(hub->Address()))[0].whereabouts().ShortDebugString(), R"(frame: "map" robot { x: 2.5 })");
  v1::GetFrameRequest frame;
  frame.set_robot("ada");
  absl::StatusOr<v1::LiveFrame> shown;
  ASSERT_TRUE(Eventually([&] { return (shown = api.Call<v1::LiveFrame>("GetFrame", frame)).ok(); }));
  EXPECT_EQ(DecodeImage(shown->picture())->size(), picture.size());
  v1::ListRobotsRequest robots;
  EXPECT_TRUE(api.Call<v1::ListRobotsResponse>("ListRobots", robots)->robots(0).connected());
  pusher.Stop();
  EXPECT_EQ(ada->Stop(), 0);
  // With no more frames, the call would wait 4 s.
  EXPECT_TRUE(
      Eventually([&] { return absl::IsDeadlineExceeded(api.Call<v1::LiveFrame>("GetFrame", frame, 0.2).status()); }));
}

TEST_F(Program, AnswersHealthChecks) {
  const auto hub = Start(Server());
  const Client health = Client::Connect(*Address::Parse(hub->Address()), nullptr, "grpc.health.v1.Health").value();
  // The answer is one number, and 1 is SERVING.
  EXPECT_EQ(health.Call<google::protobuf::Int32Value>("Check", google::protobuf::Int32Value())->value(), 1);
}

}  // namespace

}  // namespace koalition
