#include "common/net/address.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"

namespace koalition {
namespace {

std::unique_ptr<addrinfo, void (*)(addrinfo*)> Resolve(const Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  return {error == 0 ? found : nullptr, freeaddrinfo};
}

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  Address address;
  absl::string_view host = text;
  const size_t colon = text.rfind(':');
  bool good = text.find_first_not_of("0123456789") != absl::string_view::npos;
  if (colon != absl::string_view::npos && text.back() != ']') {
    host = text.substr(0, colon);
    good = absl::SimpleAtoi(text.substr(colon + 1), &address.port) && address.port >= 0 && address.port <= 65535;
  }
  const bool bracketed = host.size() > 2 && host.front() == '[' && host.back() == ']';
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto allowed = [&](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_' || (bracketed && c == ':');
  };
  RETURN_IF_ERROR(
      Require(good && host.size() < 256 && std::ranges::all_of(host, allowed), "'", text, "' is not HOST:PORT"));
  address.host = host.empty() ? "0.0.0.0" : std::string(host);
  return address;
}

absl::StatusOr<std::vector<Address>> Address::ParseAll(const std::vector<std::string>& texts) {
  std::vector<Address> addresses;
  for (const std::string& list : texts) {
    for (const absl::string_view text : absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty())) {
      ASSIGN_OR_RETURN(addresses.emplace_back(), Parse(text));
    }
  }
  return addresses;
}

std::string Address::ToString() const {
  if (IsAuto()) return host;
  return host.find(':') == std::string::npos ? absl::StrCat(host, ":", port) : absl::StrCat("[", host, "]:", port);
}

bool Address::IsLoopback() const {
  if (IsAuto()) return false;
  const auto found = Resolve(*this);
  for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
    const bool loopback =
        entry->ai_family == AF_INET
            ? ntohl(reinterpret_cast<const sockaddr_in*>(entry->ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
            : IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(entry->ai_addr)->sin6_addr);
    if (!loopback) return false;
  }
  return found != nullptr;
}

absl::Status Address::CheckFree() const {
  const auto found = Resolve(*this);
  const std::string subject = "cannot listen on " + ToString();
  RETURN_IF_ERROR(Require(found != nullptr, subject, ": unknown host"));
  absl::Status status = absl::UnavailableError(subject);
  for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
    const Descriptor probe(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const bool bound = bind(probe.get(), entry->ai_addr, entry->ai_addrlen) == 0;
    if (!bound && errno == EADDRINUSE) return SystemError(subject);
    if (!status.ok()) status = bound ? absl::OkStatus() : SystemError(subject);
  }
  return status;
}

}  // namespace koalition
