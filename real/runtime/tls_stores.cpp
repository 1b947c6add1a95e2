#include "real/runtime/tls_stores.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "core/base/text.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::real {
namespace {

constexpr std::size_t largest_store = 4 * 1024 * 1024;

// The content of a store, and what to call it in an error.
struct TlsStore {
  std::string name;
  std::string content;

  bool is_pem() const { return content.find("-----BEGIN ") != std::string::npos; }
  Owned<BIO, BIO_free> open() const {
    return Owned<BIO, BIO_free>{BIO_new_mem_buf(content.data(), static_cast<int>(content.size()))};
  }
  Error refuse(std::string_view complaint) const {
    ERR_clear_error();
    return fail(ErrorCode::invalid_config, "{} {}", printable(name), complaint);
  }
};

Result<std::string> read_store_file(const std::string& path) {
  if (path.empty()) return std::string{};
  std::ifstream file{path, std::ios::binary};
  std::string content;
  std::array<char, 4096> block{};
  while (file && content.size() <= largest_store) {
    file.read(block.data(), block.size());
    content.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (file.eof()) return content;
  return fail(ErrorCode::invalid_config, "cannot read {}: {}", printable(path),
              cause_of(file ? EFBIG : errno));
}

// A properties file joins the lines of a value, and OpenSSL wants them apart.
std::string with_pem_lines(std::string_view text) {
  constexpr std::string_view dashes = "-----";
  constexpr std::size_t line_size = 64;
  std::string pem;
  for (bool is_label = false; !text.empty(); is_label = !is_label) {
    std::string part{text.substr(0, text.find(dashes))};
    text.remove_prefix(std::min(part.size() + dashes.size(), text.size()));
    if (is_label) {
      pem += fmt::format("{0}{1}{0}\n", dashes, part);
      continue;
    }
    std::erase_if(part, [](char letter) { return letter <= ' '; });
    for (std::size_t at = 0; at < part.size(); at += line_size) {
      pem += part.substr(at, line_size) + '\n';
    }
  }
  return pem;
}

Result<Certificates> pem_certificates(const TlsStore& store) {
  ERR_clear_error();
  const auto input = store.open();
  Certificates all;
  // With no password of its own, OpenSSL would ask at the terminal.
  std::string no_password;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, nullptr, no_password.data())) {
    all.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return store.refuse("holds a damaged certificate: " + take_openssl_error());
  }
  if (all.empty()) return store.refuse("holds no certificate in PEM");
  ERR_clear_error();
  return all;
}

Result<TlsIdentity> pem_identity(const TlsStore& key, const TlsStore& chain, std::string password) {
  TlsIdentity identity{.chain = TRY(pem_certificates(chain))};
  identity.key.reset(PEM_read_bio_PrivateKey(key.open().get(), nullptr, nullptr, password.data()));
  if (identity.key) return identity;
  const bool is_locked = key.content.find("ENCRYPTED") != std::string::npos;
  return key.refuse(is_locked ? "holds a key that ssl.key.password does not open"
                              : "holds no private key in PEM");
}

Result<TlsIdentity> pkcs12_content(const TlsStore& store, const std::string& password,
                                   std::string_view password_setting) {
  if (store.content.starts_with("\xFE\xED\xFE\xED") ||
      store.content.starts_with("\xCE\xCE\xCE\xCE")) {
    return store.refuse(
        fmt::format("is a JKS store, which only Java reads: convert it with "
                    "`keytool -importkeystore -srckeystore {0} -destkeystore "
                    "{0}.p12 -deststoretype PKCS12`",
                    printable(store.name)));
  }
  const Owned<PKCS12, PKCS12_free> bundle{d2i_PKCS12_bio(store.open().get(), nullptr)};
  if (!bundle) return store.refuse("is neither PEM nor PKCS12");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  ERR_clear_error();
  if (PKCS12_parse(bundle.get(), password.c_str(), &key, &own, &others) != 1) {
    return store.refuse(
        fmt::format("cannot be opened with {}: {}", password_setting, take_openssl_error()));
  }
  TlsIdentity content;
  content.key.reset(key);
  if (own != nullptr) content.chain.emplace_back(own);
  while (X509* other = sk_X509_shift(others)) content.chain.emplace_back(other);
  sk_X509_free(others);
  if (content.chain.empty()) return store.refuse("holds no certificate");
  return content;
}

}  // namespace

Result<TlsFiles> read_tls_files(const TlsSettings& settings) {
  TlsFiles files;
  files.keystore = TRY(read_store_file(settings.keystore_file));
  files.certificate = TRY(read_store_file(settings.certificate_file));
  files.key = TRY(read_store_file(settings.key_file));
  files.truststore = TRY(read_store_file(settings.truststore_file));
  return files;
}

Result<TlsIdentity> identity_in(const TlsSettings& settings, const TlsFiles& files) {
  if (!settings.key_pem.empty()) {
    return pem_identity(
        {"ssl.keystore.key", with_pem_lines(settings.key_pem)},
        {"ssl.keystore.certificate.chain", with_pem_lines(settings.certificate_pem)},
        settings.key_password);
  }
  if (!settings.key_file.empty()) {
    return pem_identity({settings.key_file, files.key},
                        {settings.certificate_file, files.certificate}, settings.key_password);
  }
  const TlsStore store{settings.keystore_file, files.keystore};
  if (store.is_pem()) return pem_identity(store, store, settings.key_password);
  auto identity = pkcs12_content(store, settings.keystore_password, "ssl.keystore.password");
  if (identity && !identity->key) return store.refuse("holds no private key");
  return identity;
}

Result<Certificates> trusted_in(const TlsSettings& settings, const TlsFiles& files) {
  Certificates all;
  if (!settings.truststore_file.empty()) {
    const TlsStore store{settings.truststore_file, files.truststore};
    if (store.is_pem()) {
      all = TRY(pem_certificates(store));
    } else {
      all =
          TRY(pkcs12_content(store, settings.truststore_password, "ssl.truststore.password")).chain;
    }
  }
  if (settings.trusted_pem.empty()) return all;
  const TlsStore given{"ssl.truststore.certificates", with_pem_lines(settings.trusted_pem)};
  for (auto& certificate : TRY(pem_certificates(given))) all.push_back(std::move(certificate));
  return all;
}

std::string subject_of(const X509* certificate) {
  if (certificate == nullptr) return {};
  constexpr unsigned long keeping_utf8 = XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB;
  const Owned<BIO, BIO_free> text{BIO_new(BIO_s_mem())};
  X509_NAME_print_ex(text.get(), X509_get_subject_name(certificate), 0, keeping_utf8);
  std::string subject(BIO_ctrl_pending(text.get()), '\0');
  BIO_read(text.get(), subject.data(), static_cast<int>(subject.size()));
  return subject;
}

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "OpenSSL gives no reason" : reason;
}

}  // namespace reprise::real
