// Feeds records and blobs to a coordinator. They are properly signed, so that mutations reach past the signature.

#include "common/api/concept_calls.h"
#include "concept_server/judge.h"
#include "testing/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace koalition;
  Choices input{{reinterpret_cast<const char*>(data), size}};
  const std::unique_ptr<Node> node =
      OpenNode({"hub", v1::COORDINATOR}, std::make_shared<MemoryStore::Contents>(*Sample().disk));
  Forger forger(OriginNamed("other", input.Below(2) == 1 ? v1::COORDINATOR : v1::ROBOT), 1);
  Receive(*node, forger.first_record()).IgnoreError();
  for (int step = 0; step < 6 && !input.rest.empty(); ++step) {
    const Entry& model = Sample().entries[input.Below(Sample().entries.size())];
    const std::string blob = Mutated(Sample().blob, input);
    v1::Record record = model.record;
    record.set_body(Mutated(record.body(), input));
    if (record.blobs_size() > 0) record.mutable_blobs(0)->set_hash(Sha256(blob));
    record = Parsed<v1::Record>(Mutated(record.SerializeAsString(), input));
    Receive(*node, Mutated(forger.Sign(record), input)).IgnoreError();
    node->Transact([&](Transaction& transaction) {
          transaction.journal.ReceiveBlob(blob).IgnoreError();
          return absl::OkStatus();
        })
        .IgnoreError();
  }
  Judge(*node, Budget()).Step().IgnoreError();
  ListConcepts(*node, {}).IgnoreError();
  ListConfusions(*node, {}).IgnoreError();
  if (!node->Verify().ok()) abort();
  return 0;
}
