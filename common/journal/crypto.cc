#include "common/journal/crypto.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

namespace koalition {

std::string Sha256(absl::string_view bytes) {
  std::string hash(SHA256_DIGEST_LENGTH, 0);
  SHA256(Unsigned(bytes), bytes.size(), Writable(hash));
  return hash;
}

Key::Key(EVP_PKEY* key) : key_(key, EVP_PKEY_free) {}

Key Key::NewEd25519(Random& random) {
  const std::string seed = random.Bytes(32);
  return Key(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, Unsigned(seed), seed.size()));
}

Key Key::PublicEd25519(absl::string_view bytes) {
  return Key(bytes.size() == 32 ? EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, Unsigned(bytes), 32)
                                : nullptr);
}

std::string Key::PublicBytes() const {
  size_t size = 32;
  std::string bytes(size, 0);
  return EVP_PKEY_get_raw_public_key(get(), Writable(bytes), &size) == 1 ? bytes : "";
}

std::string Key::Sign(absl::string_view message) const {
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (get() == nullptr || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, get()) != 1) return "";
  size_t size = EVP_PKEY_get_size(get());
  std::string signature(size, 0);
  const bool made = EVP_DigestSign(context.get(), Writable(signature), &size, Unsigned(message), message.size()) == 1;
  return signature.substr(0, made ? size : 0);
}

bool Key::Verifies(absl::string_view message, absl::string_view signature) const {
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool good =
      get() != nullptr && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, get()) == 1 &&
      EVP_DigestVerify(context.get(), Unsigned(signature), signature.size(), Unsigned(message), message.size()) == 1;
  ERR_clear_error();  // gRPC's TLS on this thread would take a leftover error for its own.
  return good;
}

}  // namespace koalition
