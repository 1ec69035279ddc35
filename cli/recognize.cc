#include "cli/commands.h"
#include "cli/searching.h"

namespace koalition {

void AddRecognize(Command& program) {
  Command& command = program.Add("recognize", "Find and name the objects in pictures",
                                 "koalition recognize --data-dir team photo.jpg more-photos/");
  auto& cues = command.Keep<std::string>() = "all";
  command.Keep<Searching>().AddTo(command, true, [&cues](const Client& client, std::string image) {
    v1::RecognizeRequest request;
    request.set_image(std::move(image));
    if (cues != "all") request.set_cues(cues == "shape" ? v1::RecognizeRequest::SHAPE : v1::RecognizeRequest::TEXTURE);
    return client.Call<v1::RecognizeResponse>("Recognize", request);
  });
  command.Choice("--cues", {"all", "shape", "texture"}, cues, "Which cues decide");
}

}  // namespace koalition
