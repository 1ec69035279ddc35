#include "common/net/discovery.h"

#include <avahi-client/lookup.h>
#include <avahi-client/publish.h>
#include <avahi-common/error.h>
#include <avahi-common/simple-watch.h>

#include "absl/strings/escaping.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/random.h"
#include "common/base/status.h"

namespace koalition {

namespace {

constexpr char kType[] = "_koalition._tcp";
constexpr size_t kMaxFound = 16;

std::string TeamText(const Credentials& credentials) {
  return "team=" + absl::BytesToHexString(credentials.authority_fingerprint.substr(0, 8));
}

// One connection to the daemon. Whatever is made with the client goes with it.
struct Daemon {
  std::unique_ptr<AvahiSimplePoll, void (*)(AvahiSimplePoll*)> poll =
      Own(avahi_simple_poll_new(), avahi_simple_poll_free);
  int error = 0;
  std::unique_ptr<AvahiClient, void (*)(AvahiClient*)> client =
      Own(avahi_client_new(
              avahi_simple_poll_get(poll.get()), {}, [](AvahiClient*, AvahiClientState, void*) {}, nullptr, &error),
          avahi_client_free);

  bool running() const { return client && avahi_client_get_state(client.get()) == AVAHI_CLIENT_S_RUNNING; }
};

struct Search {
  AvahiClient* client;
  std::string team;
  std::vector<Address> found;
  double until_seconds;
};

void OnResolved(AvahiServiceResolver* resolver, AvahiIfIndex, AvahiProtocol, AvahiResolverEvent event, const char*,
                const char*, const char*, const char*, const AvahiAddress* address, uint16_t port,
                AvahiStringList* text, AvahiLookupResultFlags, void* data) {
  Search& search = *static_cast<Search*>(data);
  AvahiStringList* team = event == AVAHI_RESOLVER_FOUND ? avahi_string_list_find(text, "team") : nullptr;
  if (team != nullptr && absl::string_view(reinterpret_cast<const char*>(team->text), team->size) == search.team &&
      search.found.size() < kMaxFound) {
    char host[AVAHI_ADDRESS_STR_MAX];
    search.found.push_back({avahi_address_snprint(host, sizeof host, address), port});
    // Others answer within mDNS's random delay of 120 ms.
    search.until_seconds = std::min(search.until_seconds, SystemClock().Seconds() + 0.25);
  }
  avahi_service_resolver_free(resolver);
}

void OnBrowsed(AvahiServiceBrowser*, AvahiIfIndex interface, AvahiProtocol protocol, AvahiBrowserEvent event,
               const char* name, const char* type, const char* domain, AvahiLookupResultFlags, void* data) {
  if (event != AVAHI_BROWSER_NEW) return;
  avahi_service_resolver_new(static_cast<Search*>(data)->client, interface, protocol, name, type, domain,
                             AVAHI_PROTO_INET, {}, OnResolved, data);
}

}  // namespace

std::unique_ptr<Worker> AnnounceCoordinator(int port, const Credentials& credentials) {
  // A random name meets no other, so there is no collision to settle.
  const std::string name = "Koalition " + absl::BytesToHexString(SystemRandom().Bytes(6));
  return std::make_unique<Worker>([=, team = TeamText(credentials), daemon = std::shared_ptr<Daemon>()]() mutable {
    for (int i = 0; daemon && i < 16; ++i) avahi_simple_poll_iterate(daemon->poll.get(), 0);
    if (daemon && daemon->running()) return 1.0;
    daemon = std::make_shared<Daemon>();
    AvahiEntryGroup* group =
        daemon->running() ? avahi_entry_group_new(daemon->client.get(), nullptr, nullptr) : nullptr;
    const bool announced = group != nullptr &&
                           avahi_entry_group_add_service(group, AVAHI_IF_UNSPEC, AVAHI_PROTO_INET, {}, name.c_str(),
                                                         kType, nullptr, nullptr, port, team.c_str(), nullptr) == 0 &&
                           avahi_entry_group_commit(group) == 0;
    announced ? Log(LogLevel::kInfo, "announced by mDNS as " + name) : daemon.reset();
    return 3.0;
  });
}

absl::StatusOr<std::vector<Address>> FindCoordinators(const Credentials& credentials) {
  const Daemon daemon;
  if (!daemon.client)
    return absl::UnavailableError(
        absl::StrCat("--server auto needs avahi-daemon here: ", avahi_strerror(daemon.error)));
  Search search{daemon.client.get(), TeamText(credentials), {}, SystemClock().Seconds() + 1.5};
  avahi_service_browser_new(search.client, AVAHI_IF_UNSPEC, AVAHI_PROTO_INET, kType, nullptr, {}, OnBrowsed, &search);
  while (SystemClock().Seconds() < search.until_seconds && avahi_simple_poll_iterate(daemon.poll.get(), 20) == 0) {
  }
  if (!search.found.empty()) return search.found;
  return absl::UnavailableError(
      "no coordinator of this team answers mDNS; it needs avahi-daemon, and --listen 0.0.0.0");
}

}  // namespace koalition
