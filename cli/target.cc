#include "cli/target.h"

#include "common/api/node_status.h"
#include "common/journal/data_folder.h"
#include "common/journal/memory_store.h"
#include "common/journal/postgres_store.h"
#include "concept_server/api.h"

namespace koalition {

void NodeFlags::AddTo(Command& command, Command::Need need) {
  command.Option("--data-dir", "DIR", data_dir, "The data folder", need);
  command.Choice("--profile", {"default", "paper"}, profile, "The method; a data folder remembers its own");
}

void NodeFlags::AddDatabase(Command& command) {
  command.Option("--database", "URL", database, "PostgreSQL, in place of --data-dir: postgresql://USER@HOST/NAME");
}

absl::Status NodeFlags::CheckStore(const Command& command) const {
  RETURN_IF_ERROR(Require(!data_dir.empty() || !database.empty(), "--data-dir is required, or --database; see --help"));
  return Require(std::min(command.SourceOf("--data-dir"), command.SourceOf("--database")) != Command::Source::kFlag,
                 "give --data-dir or --database, not both");
}

void NodeFlags::AddCertificates(Command& command) {
  command.Option("--certs", "DIR", certs, "A folder from `koalition certs issue`; needed off loopback");
}

absl::StatusOr<std::shared_ptr<const Credentials>> NodeFlags::LoadCredentials() const {
  if (certs.empty()) return nullptr;
  return Credentials::Load(certs);
}

absl::StatusOr<std::unique_ptr<Node>> NodeFlags::Open(v1::Role role, const std::string& name) {
  NodeOptions options{.author = {name, role}};
  if (!profile.empty()) {
    ASSIGN_OR_RETURN(options.profile, FindProfile(profile));
  }
  if (role != v1::ROLE_UNSPECIFIED) {
    ASSIGN_OR_RETURN(options.author.credentials, LoadCredentials());
  }
  if (!database.empty()) {
    ASSIGN_OR_RETURN(auto store, OpenPostgresStore(database, role != v1::ROLE_UNSPECIFIED));
    return Node::Open(std::move(store), options);
  }
  if (data_dir.empty()) return Node::Open(std::make_unique<MemoryStore>(memory_), options);
  lock_ = Descriptor();  // Of an earlier opening.
  ASSIGN_OR_RETURN(DataFolder folder, OpenDataFolder(data_dir, create || role != v1::ROLE_UNSPECIFIED));
  lock_ = std::move(folder.lock);
  return Node::Open(std::move(folder.store), options);
}

void Target::AddTo(Command& command) {
  command_ = &command;
  command.Option("--server", "HOST:PORT", server_, "Ask this running coordinator or agent, in place of --data-dir");
  node_.AddTo(command, Command::kOptional);
  node_.AddCertificates(command);
}

void Target::AddServerTo(Command& command) {
  command_ = &command;
  command.Option("--server", "HOST:PORT", server_, "The coordinator, or the robot's own agent", Command::kRequired);
  node_.AddCertificates(command);
}

absl::Status Target::WithServer(const std::function<absl::Status(const Client&)>& work) const {
  ASSIGN_OR_RETURN(const std::vector<Address> addresses, Address::ParseAll({server_}));
  ASSIGN_OR_RETURN(const auto credentials, node_.LoadCredentials());
  absl::StatusOr<Client> reached = absl::InvalidArgumentError("--server names no address");
  for (size_t i = 0; i < addresses.size() && !reached.ok(); ++i)
    reached = Client::Connect(addresses[i], credentials.get());
  ASSIGN_OR_RETURN(const Client client, reached);
  if (!node_.profile.empty()) {
    ASSIGN_OR_RETURN(const auto status, client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest()));
    RETURN_IF_ERROR(Require(status.profile() == node_.profile, server_, " uses the profile '", status.profile(),
                            "', not '", node_.profile, "'"));
  }
  return work(client);
}

absl::Status Target::With(const std::function<absl::Status(const Client&)>& work) {
  // A robot's config file has both, and its folder is in use; so the server wins unless the folder was given more
  // directly.
  const Command::Source folder = command_->SourceOf("--data-dir");
  const Command::Source server = command_->SourceOf("--server");
  RETURN_IF_ERROR(
      Require(folder != Command::Source::kFlag || server != folder, "give --data-dir or --server, not both"));
  if (!server_.empty() && server >= folder) return WithServer(work);
  RETURN_IF_ERROR(Require(!node_.data_dir.empty(), "give --data-dir DIR or --server HOST:PORT"));
  ASSIGN_OR_RETURN(const std::unique_ptr<Node> node, node_.Open(v1::ROLE_UNSPECIFIED));
  Publisher publisher(*node);
  const auto service =
      MakeApi(*node, publisher, [&] { return TeamStatus(*node, OwnStatus(*node, node_.data_dir), {}); });
  ASSIGN_OR_RETURN(const std::unique_ptr<Listener> listener,
                   Listener::Start(std::nullopt, nullptr, {service->ForListener()}));
  return work(Client(listener->InProcessChannel()));
}

absl::StatusOr<std::vector<ImageFile>> ImagePaths(const std::vector<std::string>& paths) {
  std::vector<ImageFile> images;
  for (const std::string& path : paths) {
    std::error_code error;
    const bool folder = std::filesystem::is_directory(path, error);
    if (error) return absl::ErrnoToStatus(error.value(), path);
    ASSIGN_OR_RETURN(const std::vector<ImageFile> files, folder ? ListImages(path) : std::vector<ImageFile>{{path}});
    images.insert(images.end(), files.begin(), files.end());
  }
  return images;
}

}  // namespace koalition
