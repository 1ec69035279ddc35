#pragma once

#include "common/base/clock.h"
#include "common/journal/blobs.h"
#include "common/journal/origins.h"
#include "common/journal/range_set.h"

namespace koalition {

// Gives records their meaning. The journal calls it inside the transaction that stores or deletes them.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  // Validates a record's body before it is stored. Unknown kinds pass.
  virtual absl::Status Check(const Entry& entry) = 0;
  virtual void Add(const Entry& entry) = 0;

  // Validates and takes in one of a stored record's blobs. A blob that no record accepts is not stored.
  virtual absl::Status AddBlob(const Entry& entry, const std::string& content) = 0;

  // The record has been retired.
  virtual void Remove(const Entry& entry) = 0;
};

// Who writes a journal's own records.
struct Author {
  std::string name;
  v1::Role role = v1::ROBOT;
  std::shared_ptr<const Credentials> credentials;  // Null in a team without certificates.
};

// A node's records and blobs, in the order in which it got them. All of its state is in the store, and every method
// must run inside one of the store's transactions.
class Journal {
 public:
  // Each Journal is a new origin, which is stored when it first writes.
  Journal(Store& store, Interpreter& interpreter, Author author, const Clock& clock, Random& random);

  // Call once, first. Sets up a new store, and adopts origins that no certificate vouches for.
  absl::Status Open();

  // Signs and stores a new record.
  absl::StatusOr<RecordId> Write(v1::Record::Kind kind, const google::protobuf::MessageLite& body,
                                 const std::string& key = "", const std::vector<std::string>& blobs = {},
                                 bool coordinators_only = false);

  // Validates and stores a serialised SignedRecord. One that is here already, or retired, changes nothing. Nor does
  // an invalid one, and the error says why.
  absl::Status Receive(const std::string& bytes) { return Take(bytes, false); }

  // Stores a wanted blob. An error means that it is invalid, and it is wanted no more.
  absl::Status ReceiveBlob(const std::string& content);

  // Writes a record that retires what the certificate's holder writes from now on.
  absl::Status Revoke(const std::string& serial);

  // Neither stored nor retired.
  bool Lacks(const RecordId& id) const;
  std::optional<std::string> GetBytes(const RecordId& id) const;
  std::optional<Entry> Get(const RecordId& id) const;
  bool IsRetired(const RecordId& id) const { return retired_.Contains(id); }
  bool IsForgotten(const RecordId& id) const { return forgotten_.Contains(id); }

  struct Slot {
    uint64_t position;
    RecordId id;
    size_t bytes;
  };
  // The records after a position. Positions count from 1, and retired ones are missing.
  std::vector<Slot> After(uint64_t position, size_t limit) const;
  uint64_t Head() const;
  uint64_t PositionOf(const RecordId& id) const;

  // Identifies the run that stored a position, so that a cursor from another copy of this journal shows. 0 for a
  // position that it has not reached.
  uint64_t EpochAt(uint64_t position) const;

  // How far this node has read a neighbour's journal. Empty at first.
  std::string GetCursor(const std::string& neighbour) const;
  void SetCursor(const std::string& neighbour, const std::string& cursor);

  // Has every neighbour's journal read again, because records skipped earlier may now be acceptable.
  void ResetCursors();
  uint64_t CursorGeneration() const;

  // Gives the interpreter every record and blob again. Returns the first that fails validation, but goes on.
  absl::Status Replay(Interpreter& interpreter);

  const std::string& id() const { return id_; }
  const std::string& origin() const { return origin_; }
  const Author& author() const { return author_; }
  const Blobs& blobs() const { return blobs_; }
  const Origins& origins() const { return origins_; }

 private:
  absl::StatusOr<RecordId> Sign(v1::Record record);
  absl::Status Take(const std::string& bytes, bool signed_here);
  absl::Status WriteOrigin(const std::vector<std::string>& adopts);
  void Append(const Entry& entry, const std::string& bytes);
  void NoteTerm(const v1::Record& record);
  void Retire(const RecordId& first, uint64_t count);

  Store& store_;
  Interpreter& interpreter_;
  const Author author_;
  const Clock& clock_;
  const Key key_;
  const std::string origin_;
  const uint64_t epoch_;
  uint64_t epoch_position_ =
      0;  // The first that this run stored. Servers that share a store go on in each other's epochs.
  std::string id_;
  Blobs blobs_;
  Origins origins_;
  RangeSet retired_;
  RangeSet forgotten_;
};

}  // namespace koalition
