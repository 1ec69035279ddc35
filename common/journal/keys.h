#pragma once

// The journal's rows in the store: each prefix, what follows it in the key, and the value. They are part of the data
// format. Numbers are as EncodeNumber writes them.

namespace koalition::keys {

inline constexpr char kJournalId[] = "m/journal";      // Random bytes.
inline constexpr char kHead[] = "m/head";              // The last position.
inline constexpr char kTerm[] = "m/term";              // The highest term seen, then the origin that has it alone.
inline constexpr char kGeneration[] = "m/generation";  // Rises when the cursors are thrown away.
inline constexpr char kLastOrigin[] = "m/origin";      // The latest origin that wrote here.
inline constexpr char kUnscrubbed[] = "m/unscrubbed";  // Present while forgotten rows may be left on the disk.

inline constexpr char kRecord[] = "r";     // Id: its position, then the SignedRecord.
inline constexpr char kPosition[] = "p";   // Position: the record's size, then its id.
inline constexpr char kEpoch[] = "e";      // The first position that one run stored: that run's epoch.
inline constexpr char kCursor[] = "c";     // A neighbour's journal id: a Cursor in that journal.
inline constexpr char kOrigin[] = "o";     // Origin: the highest sequence number stored.
inline constexpr char kOwnOrigin[] = "s";  // An origin that wrote here: nothing.
inline constexpr char kVouched[] = "v";    // Origin: the fingerprint of the authority under which it is trusted.
inline constexpr char kAdopter[] = "a";    // Origin, then a certified origin that adopts it: nothing.
inline constexpr char kRefused[] = "n";    // An origin that nothing vouched for when it came: nothing.
inline constexpr char kCertified[] = "k";  // Certificate serial, '/', origin: nothing.
inline constexpr char kRevoked[] = "x";    // Certificate serial, '/', the revocation's id: its body.
inline constexpr char kRetired[] = "t";    // See RangeSet.
inline constexpr char kForgotten[] = "f";  // See RangeSet.
inline constexpr char kBlob[] = "b";       // Hash: content.
inline constexpr char kBlobUser[] = "u";   // Hash, record id: nothing.
inline constexpr char kWanted[] = "w";     // Hash: size.

// Prefixes in capitals belong to the layers above.

}  // namespace koalition::keys
