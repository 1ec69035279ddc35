#include "common/journal/admission.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/base/text.h"

namespace koalition {
namespace {

absl::Status CheckOrigin(const Entry& entry) {
  const v1::OriginBody& origin = entry.origin;
  RETURN_IF_ERROR(Require(Sha256(origin.public_key()).substr(0, kOriginBytes) == entry.record.origin(),
                          "an origin is not the hash of its key"));
  RETURN_IF_ERROR(
      Require(origin.role() == v1::ROBOT || origin.role() == v1::COORDINATOR, "only robots and coordinators write"));
  RETURN_IF_ERROR(
      Require(std::ranges::all_of(origin.adopts(), [](const auto& id) { return id.size() == kOriginBytes; }),
              "a bad adopted origin"));
  RETURN_IF_ERROR(CheckName(origin.release()));
  return CheckName(origin.name());
}

absl::Status CheckRetirement(const Entry& entry) {
  v1::RetirementBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  for (const auto& range : body.ranges()) {
    const uint64_t first = SequenceOf(range.first());
    RETURN_IF_ERROR(Require(range.first().size() == kRecordIdBytes && first > 0 && first < kMaxSequence &&
                                range.count() > 0 && range.count() < kMaxSequence,
                            "a retirement has a bad range"));
    const uint64_t own = entry.record.sequence();
    RETURN_IF_ERROR(Require(OriginOf(range.first()) != entry.record.origin() || first + range.count() <= own,
                            "a retirement covers its own future"));
  }
  return Require(std::ranges::all_of(body.tallies(),
                                     [](const auto& tally) {
                                       return tally.sighting().size() == kRecordIdBytes &&
                                              tally.counter().size() <= kRecordIdBytes;
                                     }),
                 "a retirement has a bad tally");
}

absl::Status CheckRevocation(const Entry& entry) {
  v1::RevocationBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  RETURN_IF_ERROR(Require(
      !body.serial().empty() && body.serial().size() <= 40 && std::ranges::all_of(body.serial(), absl::ascii_isxdigit),
      "a serial number is 1 to 40 hexadecimal digits"));
  return Require(std::ranges::all_of(
                     body.last_records(),
                     [](const RecordId& id) { return id.size() == kRecordIdBytes && SequenceOf(id) < kMaxSequence; }),
                 "a revocation has a bad id");
}

}  // namespace

absl::Status CheckSignature(const Entry& entry) {
  return Require(
      Key::PublicEd25519(entry.origin.public_key()).Verifies(entry.envelope.record(), entry.envelope.signature()),
      "a record's signature is wrong");
}

absl::Status CheckRecord(const Entry& entry) {
  const v1::Record::Kind kind = entry.record.kind();
  const bool decision = kind == v1::Record::RETIREMENT || kind == v1::Record::REVOCATION ||
                        kind == v1::Record::VERDICT || kind == v1::Record::EDIT || kind == v1::Record::MODEL;
  RETURN_IF_ERROR(Require(entry.origin.role() == v1::COORDINATOR ||
                              (!decision && entry.record.term() == 0 && !entry.record.coordinators_only()),
                          "the robot ", entry.origin.name(), " signed what only a coordinator may"));
  if (kind == v1::Record::ORIGIN) return CheckOrigin(entry);
  if (kind == v1::Record::RETIREMENT) return CheckRetirement(entry);
  return kind == v1::Record::REVOCATION ? CheckRevocation(entry) : absl::OkStatus();
}

absl::StatusOr<Identity> CheckCertified(const v1::OriginBody& origin, const Credentials& credentials) {
  ASSIGN_OR_RETURN(Identity identity, credentials.VerifyDer(origin.certificate()));
  RETURN_IF_ERROR(Require(identity.name == origin.name() && identity.role == origin.role() &&
                              identity.key.Verifies(EndorsedText(origin.public_key()), origin.endorsement()),
                          "the certificate does not vouch for it"));
  return identity;
}

bool MayAdopt(const v1::OriginBody& adopter, const v1::OriginBody& adopted) {
  return adopter.role() == v1::COORDINATOR || (adopted.role() == v1::ROBOT && adopted.name() == adopter.name());
}

}  // namespace koalition
