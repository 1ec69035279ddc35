#pragma once

#include <httplib.h>
#include <openssl/ssl.h>

#include <map>
#include <mutex>

#include "common/journal/certificates.h"

namespace koalition {

// cpp-httplib's server, with bounds on what a client that nobody has admitted yet can cost. The library by itself reads
// headers of any size for any time, so this gives it each connection as a stream that ends when its budget does.
class BoundedServer : public httplib::Server {
 public:
  static constexpr int kThreads = 64;

  // With credentials it speaks TLS, and one address may hold only some of the threads.
  explicit BoundedServer(const Credentials* credentials);

 private:
  bool process_and_close_socket(socket_t socket) override;

  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> tls_{nullptr, SSL_CTX_free};
  std::atomic<int> busy_ = 0;
  std::mutex mutex_;
  std::map<std::string, int> connections_;  // By address.
};

}  // namespace koalition
