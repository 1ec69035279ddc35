#include <arpa/inet.h>
#include <httplib.h>

#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "integration_tests/program.h"

namespace koalition {

namespace {

using testing::HasSubstr;

class Http : public Program {
 protected:
  Http() { std::signal(SIGPIPE, SIG_IGN); }

  // Returns the port.
  int Serve(const Arguments& command) {
    node_ = Start(command);
    EXPECT_TRUE(Eventually([&] { return node_->out().find("dashboard") != std::string::npos; })) << node_->errors();
    return std::stoi(node_->out().substr(node_->out().rfind(':') + 1));
  }

  static std::string Said(const httplib::Result& result) {
    return result ? absl::StrCat(result->status, " ", result->body) : "no answer";
  }

  std::unique_ptr<Process> node_;
};

TEST_F(Http, MapsCallsFiltersAndErrors) {
  Record("ada", 1, {{1}, {2}});
  Record("ben", 2, {{3}});
  Photograph("one.jpg", 1);
  Run({"learn", "--data-dir", "hub", "ada", "ben"});
  const std::string id = Recognize(In("hub"), "one.jpg");
  const int port = Serve(Server() + Arguments{"--http", "127.0.0.1:0"});
  httplib::Client client("127.0.0.1", port);
  const auto list = [&](const std::string& query) {
    return JsonLines<v1::ListConceptsResponse>(client.Get("/v1/concepts?" + query)->body).at(0);
  };

  EXPECT_THAT(Said(client.Patch("/v1/concepts/" + id, R"({"name": "Blue mug"})", "application/json")),
              HasSubstr("200 {"));
  EXPECT_THAT(
      Said(client.Post("/v1/recognize", *ReadFile(scratch_ / "one.jpg", 1 << 20), "application/x-www-form-urlencoded")),
      HasSubstr(R"("concept":")" + id + R"(","name":"Blue mug")"));
  EXPECT_EQ(list("name=MUG").concepts_size(), 1);
  EXPECT_EQ(list("since=2999-01-01T00:00:00Z").concepts_size(), 0);
  const v1::ListConceptsResponse rest =
      list("robot=ada&page_size=1&page_token=" + list("robot=ada&page_size=1").next_page_token());
  EXPECT_EQ(rest.concepts(0).sightings(0).robot(), "ada");
  EXPECT_EQ(rest.next_page_token(), "");

  EXPECT_THAT(Said(client.Get("/v1/concepts/hat")), testing::AllOf(HasSubstr("404 "), HasSubstr("NOT_FOUND")));
  EXPECT_THAT(Said(client.Get("/v1/concepts?colour=red")), HasSubstr("no parameter 'colour'"));
  EXPECT_THAT(Said(client.Get("/v1/concepts?page_size=many")), HasSubstr("400 "));
  EXPECT_THAT(Said(client.Post("/v1/orders", "{", "application/json")), HasSubstr("not the JSON"));
  EXPECT_THAT(Said(client.Get("/metrics")), HasSubstr("\nkoalition_concepts 3"));
  ExpectRefusal(
      {"server", "--data-dir", "other", "--listen", "127.0.0.1:0", "--http", absl::StrCat("127.0.0.1:", port)},
      "in use");
  EXPECT_EQ(node_->Stop(), 0);
}

TEST_F(Http, NoOtherPageCanDriveARobot) {
  const int port = Serve({"agent", "--name", "ada", "--data-dir", "ada", "--base", "sim:1", "--http", "127.0.0.1:0"});
  httplib::Client client("127.0.0.1", port);
  const auto stop = [&](const httplib::Headers& headers) {
    return Said(client.Post("/v1/orders", headers, R"({"order": {"stop": {}}})", "text/plain"));
  };
  for (const char* origin : {"http://elsewhere.example", "null", "http://127.0.0.1:1"})
    EXPECT_THAT(stop({{"Origin", origin}}), HasSubstr("403 "));
  EXPECT_THAT(stop({{"Host", "elsewhere.example"}, {"Origin", "http://elsewhere.example"}}), HasSubstr("403 "));
  EXPECT_THAT(Said(client.Get("/v1/status", {{"Host", "elsewhere.example"}})), HasSubstr("403 "));
  EXPECT_THAT(Said(client.Get("/metrics")), HasSubstr("koalition_stopped{node=\"ada\"} 0"));
  EXPECT_THAT(stop({{"Origin", absl::StrCat("http://127.0.0.1:", port)}}), HasSubstr("stopped"));
  EXPECT_THAT(Said(client.Delete("/v1/concepts/mug")), HasSubstr("only a coordinator"));
}

TEST_F(Http, OffLoopbackItNeedsTlsAndATokenWithTheRole) {
  ExpectRefusal(Server() + Arguments{"--http", "0.0.0.0:0"}, "needs certificates");
  Run({"certs", "init"});
  Run({"certs", "issue", "hub", "--role", "coordinator", "--host", "127.0.0.1"});
  Run({"certs", "issue", "--role", "operator", "me"});
  const int port = Serve(Server() + Arguments{"--http", "0.0.0.0:0", "--certs", "certs/hub"});
  const Arguments at = At(node_->Address()) + Arguments{"--certs", "certs/me"};
  httplib::SSLClient client("127.0.0.1", port);
  client.set_ca_cert_path(scratch_ / "certs/authority.pem");
  const auto use = [&](const std::string& token) {
    client.set_bearer_token_auth(std::string(absl::StripAsciiWhitespace(token)));
  };
  const auto stop = [&] {
    return Said(client.Post("/v1/orders", R"({"order": {"stop": {}}})", "application/json")).substr(0, 3);
  };

  EXPECT_EQ(Said(httplib::Client("127.0.0.1", port).Get("/v1/status")), "no answer");
  EXPECT_THAT(Said(client.Get("/")), HasSubstr("<title>Koalition"));
  for (const char* path : {"/v1/status", "/metrics"}) EXPECT_THAT(Said(client.Get(path)), HasSubstr("401 "));
  const std::string viewer = Run(Arguments{"tokens", "issue", "wall"} + at);
  use(viewer);
  EXPECT_THAT(Said(client.Get("/v1/status")), HasSubstr("200 "));
  EXPECT_EQ(stop(), "403");
  EXPECT_THAT(Said(client.Get("/v1/frames/ada")), HasSubstr("403 "));
  use(viewer.substr(0, 30));
  EXPECT_EQ(stop(), "401");
  use(Run(Arguments{"tokens", "issue", "--role", "operator", "phone"} + at));
  EXPECT_EQ(stop(), "200");
  Run(Arguments{"tokens", "revoke", "phone"} + at);
  EXPECT_EQ(stop(), "401");
}

TEST_F(Http, StreamsEventsAsLines) {
  Photograph("one.jpg", 1);
  const int port = Serve(Server() + Arguments{"--http", "127.0.0.1:0"});
  std::string lines;
  httplib::Client client("127.0.0.1", port);
  client.set_read_timeout(static_cast<time_t>(kPatienceSeconds));
  client.Get("/v1/events", [&](const char* data, size_t size) {
    if (lines.empty()) Run(Arguments{"concepts", "teach", "--name", "a/b", "one.jpg"} + At(node_->Address()));
    return lines.append(data, size).find(R"("name":"a/b")") == std::string::npos || lines.back() != '\n';
  });
  EXPECT_EQ(JsonLines<v1::WatchResponse>(lines).at(1).events(1).changed().name(), "a/b");
  EXPECT_THAT(Said(client.Get("/v1/concepts/a%2Fb")), HasSubstr("200 "));
  EXPECT_THAT(Said(client.Get("/v1/events?cursor=AAAAAAAAAAEAAAAAAAAA")), HasSubstr("OUT_OF_RANGE"));
  EXPECT_EQ(node_->Stop(), 0);
}

TEST_F(Http, CutsOffEndlessHeadersAndNeverTakesARefusedBodyForARequest) {
  const int port = Serve(Server() + Arguments{"--http", "127.0.0.1:0"});
  const auto connect_and_send = [&](const std::string& text) {
    Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(write(socket.get(), text.data(), text.size()), text.size());
    return socket;
  };
  const Descriptor endless = connect_and_send("GET / HTTP/1.1\r\nX: ");
  const std::string megabyte(1 << 20, 'x');
  int sent = 0;
  while (sent < 200 && write(endless.get(), megabyte.data(), megabyte.size()) > 0) ++sent;
  EXPECT_LT(sent, 50);

  const std::string inner = "GET /v1/status HTTP/1.1\r\nHost: localhost\r\n\r\n";
  const Descriptor refused = connect_and_send(
      absl::StrCat("POST /v1/orders HTTP/1.1\r\nHost: localhost\r\nOrigin: null\r\nContent-Length: ", inner.size(),
                   "\r\n\r\n", inner));
  std::string answers;
  for (char byte = 0; read(refused.get(), &byte, 1) == 1;) answers += byte;
  EXPECT_THAT(answers, testing::AllOf(HasSubstr(" 403 "), testing::Not(HasSubstr(" 200 "))));

  const Descriptor silent = connect_and_send("GET / HT");
  EXPECT_THAT(Said(httplib::Client("127.0.0.1", port).Get("/v1/status")), HasSubstr("200 "));
  EXPECT_EQ(node_->Stop(), 0);
}

}  // namespace

}  // namespace koalition
