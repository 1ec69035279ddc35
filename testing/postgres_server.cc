#include "testing/postgres_server.h"

#include <unistd.h>

#include <cstdlib>

namespace koalition {

PostgresServer::PostgresServer() {
  if (geteuid() == 0) std::filesystem::permissions(folder_.path(), std::filesystem::perms::all);
  EXPECT_EQ(Shell("initdb --no-sync --auth=trust --username=koalition data"), 0);
  Start();
}

// It refuses to run as root.
int PostgresServer::Shell(const std::string& command) const {
  return std::system(absl::StrCat("cd ", folder_.path().string(), " && ",
                                  geteuid() == 0 ? "runuser -u postgres -- " : "",
                                  "env \"PATH=$(pg_config --bindir):$PATH\" sh -c '", command, "' >/dev/null")
                         .c_str());
}

void PostgresServer::Start() { EXPECT_EQ(Shell("pg_ctl start -D data -l log -o \"-c listen_addresses= -k $PWD\""), 0); }

void PostgresServer::Crash() { Shell("pg_ctl stop -D data -m immediate"); }

}  // namespace koalition
