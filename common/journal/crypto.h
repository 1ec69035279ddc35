#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "common/base/random.h"
#include "common/base/status.h"

namespace koalition {

std::string Sha256(absl::string_view bytes);

// An Ed25519 key for records, or a P-256 key for certificates. Copies share it. Thread-safe.
class Key {
 public:
  // Takes ownership. A null key signs nothing and verifies nothing.
  explicit Key(EVP_PKEY* key = nullptr);

  static Key NewEd25519(Random& random);
  static Key PublicEd25519(absl::string_view bytes);

  // Of an Ed25519 key.
  std::string PublicBytes() const;

  std::string Sign(absl::string_view message) const;
  bool Verifies(absl::string_view message, absl::string_view signature) const;

  EVP_PKEY* get() const { return key_.get(); }

 private:
  std::shared_ptr<EVP_PKEY> key_;
};

// OpenSSL's view of a string's bytes.
inline const unsigned char* Unsigned(absl::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* Writable(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

// Frees an OpenSSL object with its own function.
template <typename T>
std::unique_ptr<T, void (*)(T*)> Own(T* object, void (*free)(T*)) {
  return {object, free};
}

}  // namespace koalition
