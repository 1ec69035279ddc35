#pragma once

#include <string>

#include "testing/helpers.h"

namespace koalition {

// A PostgreSQL server of the test's own, with a socket in a scratch folder and none on the network.
class PostgresServer {
 public:
  PostgresServer();
  ~PostgresServer() { Crash(); }

  void Start();
  void Crash();
  // Runs a shell command in the folder, which has `data`, as the server's user.
  int Shell(const std::string& command) const;
  std::string url() const { return "postgresql://koalition@/postgres?host=" + folder_.path().string(); }

 private:
  Scratch folder_;
};

}  // namespace koalition
