// Asks a node what a photograph shows. Usage: recognize HOST:PORT PHOTO [CERTS]

#include <grpcpp/grpcpp.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "koalition/v1/api.grpc.pb.h"

namespace {

std::string Read(const std::string& path) {
  std::ostringstream content;
  if (!(content << std::ifstream(path).rdbuf())) std::cerr << "cannot read " << path << "\n";
  return content.str();
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address, const std::string& certs) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (certs.empty()) return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  arguments.SetSslTargetNameOverride("node.koalition");  // Certificates name roles, not addresses.
  const grpc::SslCredentialsOptions tls{Read(certs + "/authority.pem"), Read(certs + "/node.key"),
                                        Read(certs + "/node.pem")};
  return grpc::CreateCustomChannel(address, grpc::SslCredentials(tls), arguments);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return std::cerr << "usage: recognize HOST:PORT PHOTO [CERTS]\n", 2;
  const auto team = koalition::v1::Koalition::NewStub(Connect(argv[1], argc > 3 ? argv[3] : ""));

  koalition::v1::RecognizeRequest request;
  request.set_image(Read(argv[2]));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  koalition::v1::RecognizeResponse response;
  if (const grpc::Status status = team->Recognize(&context, request, &response); !status.ok())
    return std::cerr << status.error_message() << "\n", 1;

  for (const koalition::v1::Detection& found : response.detections())
    std::cout << (found.has_name()         ? found.name()
                  : found.has_concept_id() ? found.concept_id()
                                           : "unknown")
              << " " << found.score() << "\n";
}
