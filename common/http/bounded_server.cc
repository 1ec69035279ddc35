#include "common/http/bounded_server.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <poll.h>

#include <array>

#include "common/base/clock.h"
#include "common/net/transport.h"

namespace koalition {

namespace {

constexpr size_t kMaxHeaderBytes = 32 << 10;
constexpr double kPatienceSeconds = 10;  // For the headers, and for each pause in a body.
constexpr double kIdleSeconds = 2;
constexpr double kMinBytesPerSecond = 8 << 10;
constexpr int kMaxFromOneAddress = 16;

std::string PeerOf(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  char host[NI_MAXHOST] = "";
  if (getpeername(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0)
    getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  return host;
}

class Connection : public httplib::Stream {
 public:
  Connection(int socket, SSL_CTX* tls, const std::atomic<socket_t>& listening)
      : socket_(socket), listening_(listening), bio_(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all) {
    fcntl(socket, F_SETFL, O_NONBLOCK);
    if (tls != nullptr) bio_.reset(BIO_push(BIO_new_ssl(tls, 0), bio_.release()));
  }

  // From now on, reading fails after so many bytes or seconds. With `earning`, each byte buys more time.
  void Allow(size_t bytes, double seconds, bool earning = false) {
    allowed_bytes_ = bytes;
    read_bytes_ = 0;
    deadline_seconds_ = SystemClock().Seconds() + seconds;
    earning_ = earning;
  }

  size_t read_bytes() const { return read_bytes_; }

  bool HasInput() {
    if (!unread_.empty()) return true;
    const int count = Retry([&] { return BIO_read(bio_.get(), buffer_.data(), buffer_.size()); });
    unread_ = {buffer_.data(), static_cast<size_t>(std::max(0, count))};
    return count > 0;
  }

  ssize_t read(char* bytes, size_t size) override {
    if (read_bytes_ >= allowed_bytes_ || !HasInput()) return -1;
    size = unread_.copy(bytes, size);
    unread_.remove_prefix(size);
    read_bytes_ += size;
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* bytes, size_t size) override {
    for (size_t done = 0; done < size;) {
      const int piece = static_cast<int>(std::min(size - done, buffer_.size()));
      deadline_seconds_ = SystemClock().Seconds() + kPatienceSeconds;
      const int count = Retry([&] { return BIO_write(bio_.get(), bytes + done, piece); });
      if (count <= 0) return -1;
      done += count;
    }
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return socket_; }

 private:
  int Retry(const std::function<int()>& transfer) {
    while (listening_ != INVALID_SOCKET && SystemClock().Seconds() < deadline_seconds_) {
      ERR_clear_error();
      const int count = transfer();
      if (count > 0 && earning_)
        deadline_seconds_ =
            std::min(deadline_seconds_ + count / kMinBytesPerSecond, SystemClock().Seconds() + kPatienceSeconds);
      if (count > 0 || !BIO_should_retry(bio_.get())) return count;
      pollfd ready{socket_, static_cast<short>(BIO_should_write(bio_.get()) ? POLLOUT : POLLIN)};
      poll(&ready, 1, 100);
    }
    return -1;
  }

  const int socket_;
  const std::atomic<socket_t>& listening_;
  std::unique_ptr<BIO, void (*)(BIO*)> bio_;
  std::array<char, 16 << 10> buffer_{};
  std::string_view unread_;
  size_t allowed_bytes_ = 0;
  size_t read_bytes_ = 0;
  double deadline_seconds_ = 0;
  bool earning_ = false;
};

}  // namespace

BoundedServer::BoundedServer(const Credentials* credentials) {
  new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  set_tcp_nodelay(true).set_keep_alive_timeout(kIdleSeconds);
  // The library's own options would let a second server share the port.
  set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  if (credentials == nullptr) return;
  tls_.reset(SSL_CTX_new(TLS_server_method()));
  SSL_CTX_set_min_proto_version(tls_.get(), TLS1_2_VERSION);
  SSL_CTX_use_certificate_ASN1(tls_.get(), static_cast<int>(credentials->certificate_der.size()),
                               Unsigned(credentials->certificate_der));
  SSL_CTX_use_PrivateKey(tls_.get(), credentials->identity.key.get());
}

bool BoundedServer::process_and_close_socket(socket_t socket) {
  const Descriptor closer(socket);
  const auto count = [this, peer = PeerOf(socket)](int change) {
    const std::lock_guard lock(mutex_);
    const int now = connections_[peer] += change;
    busy_ += change;
    if (now == 0) connections_.erase(peer);
    return now;
  };
  Connection connection(socket, tls_.get(), svr_sock_);
  bool open = count(1) <= kMaxFromOneAddress || !tls_;
  for (double wait = kPatienceSeconds; open; wait = kIdleSeconds) {
    connection.Allow(0, wait);
    if (!connection.HasInput()) break;
    connection.Allow(kMaxHeaderBytes, kPatienceSeconds);
    std::optional<uint64_t> body_bytes;
    bool closed = false;
    const bool crowded = busy_ > kThreads / 2;  // Then nobody keeps a thread between requests.
    open = process_request(connection, crowded, closed, [&](httplib::Request& request) {
      connection.Allow(kMaxApiMessageBytes + (size_t{1} << 20), kPatienceSeconds, true);
      if (!request.has_header("Transfer-Encoding")) body_bytes = request.get_header_value<uint64_t>("Content-Length");
      // The library would answer ranges of the JSON, and spend seconds on Brotli.
      request.ranges.clear();
      request.headers.erase("Accept-Encoding");
    });
    open &= !closed && !crowded;
    if (body_bytes == connection.read_bytes()) continue;
    // The rest of a refused body is no request. Closing on it resets the connection, which may hide the reason.
    connection.Allow(4 << 20, kIdleSeconds);
    shutdown(socket, SHUT_WR);
    for (char rest[4096]; connection.read(rest, sizeof rest) > 0;) {
    }
    break;
  }
  count(-1);
  return true;
}

}  // namespace koalition
