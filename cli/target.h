#pragma once

#include "cli/command.h"
#include "common/api/client.h"
#include "common/base/files.h"
#include "common/journal/memory_store.h"
#include "common/vision/image_io.h"

namespace koalition {

class Node;

// The options that say which data folder a node runs on, and as whom.
class NodeFlags {
 public:
  // Adds --data-dir and --profile.
  void AddTo(Command& command, Command::Need need = Command::kRequired);
  void AddDatabase(Command& command);
  void AddCertificates(Command& command);

  // Holds the folder for as long as these flags last. With no --data-dir, the node is in memory. A node with a role
  // makes a missing folder; one with none takes the folder's.
  absl::StatusOr<std::unique_ptr<Node>> Open(v1::Role role, const std::string& name = "");
  absl::StatusOr<std::shared_ptr<const Credentials>> LoadCredentials() const;

  // For a command that needs a folder or a database.
  absl::Status CheckStore(const Command& command) const;

  std::string data_dir;
  std::string database;  // If given, `data_dir` is not used.
  std::string profile;
  std::string certs;
  bool create = false;

 private:
  Descriptor lock_;
  std::shared_ptr<MemoryStore::Contents> memory_ = std::make_shared<MemoryStore::Contents>();
};

// The options that say whom a query goes to. With --data-dir it goes through the same API, served in this process.
class Target {
 public:
  void AddTo(Command& command);
  // For what only a running node can do.
  void AddServerTo(Command& command);

  // Runs `work` with a client, and closes everything again.
  absl::Status With(const std::function<absl::Status(const Client&)>& work);

  // For a command that may be a team's first: a missing --data-dir is made.
  void MayCreate() { node_.create = true; }

  // Makes one call.
  template <typename Response>
  absl::StatusOr<Response> Call(const char* method, const google::protobuf::Message& request) {
    absl::StatusOr<Response> response;
    RETURN_IF_ERROR(
        With([&](const Client& client) { return (response = client.Call<Response>(method, request)).status(); }));
    return response;
  }

 private:
  absl::Status WithServer(const std::function<absl::Status(const Client&)>& work) const;

  const Command* command_ = nullptr;
  NodeFlags node_;
  std::string server_;
};

// The images among `paths`, with each folder replaced by those in it.
absl::StatusOr<std::vector<ImageFile>> ImagePaths(const std::vector<std::string>& paths);

}  // namespace koalition
