#include "common/journal/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/base/text.h"

namespace koalition {
namespace {

using Certificate = std::unique_ptr<X509, void (*)(X509*)>;
constexpr size_t kMaxPemBytes = 1 << 16;
constexpr char kIssuedFolder[] = ".issued";

Certificate ParsePem(absl::string_view pem) {
  const auto input = Own(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  return Own(PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr), X509_free);
}

Key ParseKey(absl::string_view pem) {
  const auto input = Own(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  return Key(PEM_read_bio_PrivateKey(
      input.get(), nullptr, [](char*, int, int, void*) { return 0; }, nullptr));
}

template <typename Writer>
std::string Written(Writer write) {
  const auto output = Own(BIO_new(BIO_s_mem()), BIO_free_all);
  write(output.get());
  std::string bytes(BIO_pending(output.get()), 0);
  BIO_read(output.get(), bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

std::string Bytes(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)), static_cast<size_t>(ASN1_STRING_length(text))};
}

Identity Describe(X509* certificate) {
  const auto field = [name = X509_get_subject_name(certificate)](int id) {
    const int index = X509_NAME_get_index_by_NID(name, id, -1);
    return index < 0 ? "" : Bytes(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
  };
  return {field(NID_commonName), ParseRole(field(NID_organizationalUnitName)).value_or(v1::ROLE_UNSPECIFIED),
          absl::BytesToHexString(Bytes(X509_get0_serialNumber(certificate))), Key(X509_get_pubkey(certificate))};
}

using Extensions = std::vector<std::pair<int, std::string>>;

// With no issuer, the certificate signs itself.
absl::StatusOr<Certificate> Make(const std::string& name, const std::string& unit, const Key& key,
                                 const Extensions& extensions, X509* issuer, const Key& issuer_key) {
  Certificate made = Own(X509_new(), X509_free);
  X509* const certificate = made.get();
  if (issuer == nullptr) issuer = certificate;
  const std::string serial = "\x01" + SystemRandom().Bytes(11);
  const auto add = [subject = X509_get_subject_name(certificate)](int id, const std::string& text) {
    return X509_NAME_add_entry_by_NID(subject, id, MBSTRING_UTF8, Unsigned(text), -1, -1, 0) == 1;
  };
  bool good =
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
      ASN1_STRING_set(X509_get_serialNumber(certificate), serial.data(), static_cast<int>(serial.size())) == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19500101000000Z") == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
      add(NID_organizationalUnitName, unit) && add(NID_commonName, name) &&
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1 &&
      X509_set_pubkey(certificate, key.get()) == 1;
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const auto extension = Own(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    good = good && extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  }
  if (good && X509_sign(certificate, issuer_key.get(), EVP_sha256()) > 0) return made;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return absl::InvalidArgumentError(
      absl::StrCat("cannot make the certificate: ", reason != nullptr ? reason : "unknown"));
}

std::string Pem(X509* certificate) {
  return Written([&](BIO* out) { PEM_write_bio_X509(out, certificate); });
}

// The certificate goes last, so that its presence means that the folder is whole.
absl::Status Save(const Path& stem, const Key& key, X509* certificate) {
  const std::string pem =
      Written([&](BIO* out) { PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
  RETURN_IF_ERROR(WriteFile(stem.string() + ".key", pem, 0600));
  return WriteFile(stem.string() + ".pem", Pem(certificate));
}

absl::Status RequireNew(const Path& path) {
  return Exists(path) ? absl::AlreadyExistsError(path.string() + " exists already") : absl::OkStatus();
}

Key NewKey() { return Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

}  // namespace

std::string RoleName(v1::Role role) { return absl::AsciiStrToLower(v1::Role_Name(role)); }

absl::StatusOr<v1::Role> ParseRole(absl::string_view name) {
  v1::Role role = v1::ROLE_UNSPECIFIED;
  if (v1::Role_Parse(absl::AsciiStrToUpper(name), &role) && role != v1::ROLE_UNSPECIFIED) return role;
  return absl::InvalidArgumentError(
      absl::StrCat("'", name, "' is no role; use robot, coordinator, operator or viewer"));
}

absl::StatusOr<std::shared_ptr<const Credentials>> Credentials::Load(const Path& folder) {
  RETURN_IF_ERROR(Require(Exists(folder / "node.pem"), folder.string(),
                          " has no node.pem; give one of the folders that `koalition certs issue` made"));
  auto loaded = std::make_shared<Credentials>();
  ASSIGN_OR_RETURN(loaded->certificate_pem, ReadFile(folder / "node.pem", kMaxPemBytes));
  ASSIGN_OR_RETURN(loaded->key_pem, ReadFile(folder / "node.key", kMaxPemBytes));
  ASSIGN_OR_RETURN(loaded->authority_pem, ReadFile(folder / "authority.pem", kMaxPemBytes));
  const Certificate authority = ParsePem(loaded->authority_pem);
  const Certificate own = ParsePem(loaded->certificate_pem);
  const Key key = ParseKey(loaded->key_pem);
  RETURN_IF_ERROR(
      Require(authority && own && key.get() != nullptr, folder.string(), ": a certificate or the key is damaged"));
  RETURN_IF_ERROR(Require(X509_check_private_key(own.get(), key.get()) == 1, folder.string(),
                          ": node.key is not the key of node.pem"));
  loaded->authority_key_ = Describe(authority.get()).key;
  loaded->authority_fingerprint = Sha256(Pem(authority.get()));
  loaded->certificate_der = Written([&](BIO* out) { i2d_X509_bio(out, own.get()); });
  const absl::StatusOr<Identity> identity = loaded->Verify(own.get());
  RETURN_IF_ERROR(About(folder.string(), identity.status()));
  loaded->identity = *identity;
  loaded->identity.key = key;
  return loaded;
}

absl::StatusOr<Identity> Credentials::Verify(X509* certificate) const {
  const bool issued = certificate != nullptr && X509_verify(certificate, authority_key_.get()) == 1;
  ERR_clear_error();
  if (!issued) return absl::UnauthenticatedError("the certificate is not from this team's authority");
  return Describe(certificate);
}

absl::StatusOr<Identity> Credentials::VerifyDer(absl::string_view certificate) const {
  const unsigned char* bytes = Unsigned(certificate);
  return Verify(Own(d2i_X509(nullptr, &bytes, std::ssize(certificate)), X509_free).get());
}

absl::StatusOr<Identity> Credentials::VerifyPem(absl::string_view certificate) const {
  return Verify(ParsePem(certificate).get());
}

absl::Status CreateAuthority(const Path& folder) {
  RETURN_IF_ERROR(RequireNew(folder / "authority.pem"));
  RETURN_IF_ERROR(MakeFolder(folder));
  const Key key = NewKey();
  const Extensions extensions = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                 {NID_key_usage, "critical,keyCertSign"},
                                 {NID_subject_key_identifier, "hash"}};
  const std::string name = "Koalition team " + absl::BytesToHexString(SystemRandom().Bytes(4));
  ASSIGN_OR_RETURN(const Certificate certificate, Make(name, "authority", key, extensions, nullptr, key));
  return Save(folder / "authority", key, certificate.get());
}

absl::StatusOr<Identity> IssueCertificate(const Path& authority, const std::string& name, v1::Role role,
                                          const std::vector<std::string>& hosts) {
  RETURN_IF_ERROR(CheckName(name));
  RETURN_IF_ERROR(Require(name.size() <= 64 && name[0] != '.' && name.find('/') == std::string::npos,
                          "a certificate's name has at most 64 bytes, no '/', and no '.' at the start"));
  const bool serves = role == v1::ROBOT || role == v1::COORDINATOR;
  RETURN_IF_ERROR(Require(serves || hosts.empty(), "only robots and coordinators have hosts"));
  std::string names =
      absl::StrCat("DNS:", kAnyNodeHost, role == v1::COORDINATOR ? absl::StrCat(",DNS:", kCoordinatorHost) : "");
  for (const std::string& host : hosts) {
    const bool plain =
        std::ranges::all_of(host, [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == ':'; });
    RETURN_IF_ERROR(
        Require(plain && !absl::AsciiStrToLower(host).ends_with(".koalition"), "'", host, "' cannot be a host"));
    absl::StrAppend(&names, Own(a2i_IPADDRESS(host.c_str()), ASN1_OCTET_STRING_free) ? ",IP:" : ",DNS:", host);
  }
  Extensions extensions = {{NID_basic_constraints, "critical,CA:FALSE"},
                           {NID_key_usage, "critical,digitalSignature"},
                           {NID_authority_key_identifier, "keyid"},
                           {NID_ext_key_usage, serves ? "clientAuth,serverAuth" : "clientAuth"}};
  if (serves) extensions.emplace_back(NID_subject_alt_name, names);

  RETURN_IF_ERROR(Require(Exists(authority / "authority.pem"), authority.string(),
                          " holds no authority; run `koalition certs init` first"));
  ASSIGN_OR_RETURN(const std::string authority_pem, ReadFile(authority / "authority.pem", kMaxPemBytes));
  ASSIGN_OR_RETURN(const std::string authority_key, ReadFile(authority / "authority.key", kMaxPemBytes));
  const Certificate issuer = ParsePem(authority_pem);
  RETURN_IF_ERROR(Require(issuer != nullptr, authority.string(), ": authority.pem is damaged"));
  const Path folder = authority / name;
  RETURN_IF_ERROR(RequireNew(folder / "node.pem"));
  const Key key = NewKey();
  ASSIGN_OR_RETURN(const Certificate certificate,
                   Make(name, RoleName(role), key, extensions, issuer.get(), ParseKey(authority_key)));
  Identity identity = Describe(certificate.get());
  RETURN_IF_ERROR(MakeFolder(authority / kIssuedFolder / name));
  RETURN_IF_ERROR(WriteFile(authority / kIssuedFolder / name / (identity.serial + ".pem"), Pem(certificate.get())));
  RETURN_IF_ERROR(MakeFolder(folder));
  RETURN_IF_ERROR(WriteFile(folder / "authority.pem", authority_pem));
  RETURN_IF_ERROR(Save(folder / "node", key, certificate.get()));
  return identity;
}

absl::StatusOr<std::vector<std::string>> IssuedSerials(const Path& authority, const std::string& name) {
  std::vector<std::string> serials;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(authority / kIssuedFolder / name, error)) {
    if (entry.path().extension() == ".pem") serials.push_back(entry.path().stem());
  }
  if (serials.empty())
    return absl::NotFoundError(absl::StrCat(authority.string(), " has issued nothing to '", name, "'"));
  return serials;
}

}  // namespace koalition
