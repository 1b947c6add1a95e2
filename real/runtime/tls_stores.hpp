// Keys and certificates, out of PEM and PKCS12. Errors are invalid_config, and hold no secret.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/evp.h>
#include <openssl/x509.h>

#include "core/base/result.hpp"
#include "core/env/tls.hpp"

namespace reprise::real {

template <auto Free>
struct FreedBy {
  void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreedBy<Free>>;

using Certificates = std::vector<Owned<X509, X509_free>>;

// What the files that the settings name hold at one moment.
struct TlsFiles {
  std::string keystore;
  std::string certificate;
  std::string key;
  std::string truststore;

  bool operator==(const TlsFiles&) const = default;
};

// Blocks.
Result<TlsFiles> read_tls_files(const TlsSettings& settings);

struct TlsIdentity {
  Owned<EVP_PKEY, EVP_PKEY_free> key;
  Certificates chain;  // This end's own comes first.
};

// For settings that have a key.
Result<TlsIdentity> identity_in(const TlsSettings& settings, const TlsFiles& files);
Result<Certificates> trusted_in(const TlsSettings& settings, const TlsFiles& files);

// As in RFC 2253. Empty for null.
std::string subject_of(const X509* certificate);

// The first of this thread's errors. It forgets them all.
std::string take_openssl_error();

}  // namespace reprise::real
