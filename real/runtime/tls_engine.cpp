#include "real/runtime/tls_engine.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <openssl/err.h>

#include "core/base/text.hpp"
#include "real/runtime/socket_address.hpp"

namespace reprise::real {
namespace {

constexpr std::size_t tls_record_size = 16 * 1024;

Result<void> use_identity(SSL_CTX* context, const TlsIdentity& identity) {
  bool fits = SSL_CTX_use_certificate(context, identity.chain.front().get()) == 1 &&
              SSL_CTX_use_PrivateKey(context, identity.key.get()) == 1 &&
              SSL_CTX_check_private_key(context) == 1;
  for (std::size_t i = 1; fits && i < identity.chain.size(); ++i) {
    fits = SSL_CTX_add1_chain_cert(context, identity.chain[i].get()) == 1;
  }
  if (fits) return {};
  return fail(ErrorCode::invalid_config, "the key and its certificate cannot be used together: {}",
              take_openssl_error());
}

// As in Java, whatever is in the store is trusted, whether or not it is a root.
void use_trusted(SSL_CTX* context, const Certificates& trusted) {
  if (trusted.empty()) SSL_CTX_set_default_verify_paths(context);
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  for (const auto& certificate : trusted) X509_STORE_add_cert(store, certificate.get());
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
}

// OpenSSL keeps the suites of TLS 1.3 apart, and has names of its own for the older ones. A version
// for which no suite is named is not allowed.
Result<void> limit_versions_and_suites(SSL_CTX* context, const TlsSettings& settings) {
  std::vector<std::string> older;
  std::vector<std::string> newer;
  for (const std::string& suite : settings.cipher_suites) {
    const std::string name = OPENSSL_cipher_name(suite.c_str());
    if (name == "(NONE)") {
      return fail(ErrorCode::invalid_config, "ssl.cipher.suites holds {}, which OpenSSL lacks",
                  quote(suite));
    }
    (name == suite ? newer : older).push_back(name);
  }
  const auto allows = [&](const char* version, const std::vector<std::string>& suites) {
    return (settings.protocols.empty() || std::ranges::count(settings.protocols, version) > 0) &&
           (settings.cipher_suites.empty() || !suites.empty());
  };
  const int oldest = allows("TLSv1.2", older) ? TLS1_2_VERSION : TLS1_3_VERSION;
  const int newest = allows("TLSv1.3", newer) ? TLS1_3_VERSION : TLS1_2_VERSION;
  SSL_CTX_set_min_proto_version(context, oldest);
  SSL_CTX_set_max_proto_version(context, newest);
  const auto uses = [&](auto set, const std::vector<std::string>& suites) {
    return suites.empty() || set(context, fmt::to_string(fmt::join(suites, ":")).c_str()) == 1;
  };
  if (oldest <= newest && uses(SSL_CTX_set_cipher_list, older) &&
      uses(SSL_CTX_set_ciphersuites, newer)) {
    return {};
  }
  return Error{ErrorCode::invalid_config, "ssl.cipher.suites fits none of ssl.enabled.protocols"};
}

int verification_for(const TlsRole& role) {
  if (!role.is_server || role.client_auth == ClientAuth::requested) return SSL_VERIFY_PEER;
  if (role.client_auth == ClientAuth::none) return SSL_VERIFY_NONE;
  return SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT;
}

}  // namespace

Result<TlsContext> make_tls_context(const TlsSettings& settings, const TlsFiles& files) {
  ERR_clear_error();
  TlsContext context{SSL_CTX_new(TLS_method()), SSL_CTX_free};
  if (!context) return Error{ErrorCode::invalid_config, take_openssl_error()};
  // No session is resumed, so every connection is judged by the present trust store.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  TRY(limit_versions_and_suites(context.get(), settings));
  use_trusted(context.get(), TRY(trusted_in(settings, files)));
  if (!settings.has_key()) return context;
  const TlsIdentity identity = TRY(identity_in(settings, files));
  TRY(use_identity(context.get(), identity));
  return context;
}

TlsEngine::TlsEngine(const TlsContext& context, const TlsRole& role)
    : ssl_(SSL_new(context.get())) {
  BIO* pipe = BIO_new(pipe_method());
  invariant(ssl_ && pipe != nullptr, "there is memory for a connection");
  BIO_set_data(pipe, this);
  BIO_set_init(pipe, 1);
  SSL_set_bio(ssl_.get(), pipe, pipe);
  SSL_set_verify(ssl_.get(), verification_for(role), nullptr);
  if (role.is_server) {
    SSL_set_accept_state(ssl_.get());
    return;
  }
  SSL_set_connect_state(ssl_.get());
  const char* name = role.server_name.c_str();
  if (!parse_literal({role.server_name})) SSL_set_tlsext_host_name(ssl_.get(), name);
  if (role.verifies_name && SSL_set1_host(ssl_.get(), name) != 1) {
    failure_ = Error{ErrorCode::sasl_authentication_failed, "no certificate can name that host"};
  }
}

const BIO_METHOD* TlsEngine::pipe_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "reprise");
    BIO_meth_set_read_ex(made, read_pipe);
    BIO_meth_set_write_ex(made, write_pipe);
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return made;
  }();
  return method;
}

int TlsEngine::read_pipe(BIO* pipe, char* into, std::size_t room, std::size_t* count) {
  TlsEngine& engine = *static_cast<TlsEngine*>(BIO_get_data(pipe));
  Bytes& input = engine.input_;
  BIO_clear_retry_flags(pipe);
  *count = input.view().copy(into, room);
  engine.taken_since_read_ += *count;
  input = *count == input.size() ? Bytes{} : input.from(*count);
  if (*count > 0) return 1;
  BIO_set_retry_read(pipe);
  return 0;
}

int TlsEngine::write_pipe(BIO* pipe, const char* bytes, std::size_t size, std::size_t* count) {
  static_cast<TlsEngine*>(BIO_get_data(pipe))->output_.append(bytes, size);
  *count = size;
  return 1;
}

Result<bool> TlsEngine::shake_hands() {
  if (failure_) return *failure_;
  ERR_clear_error();
  const int status = SSL_do_handshake(ssl_.get());
  if (status == 1) return true;
  if (SSL_get_error(ssl_.get(), status) == SSL_ERROR_WANT_READ) return false;
  return take_failure();
}

std::string TlsEngine::peer_subject() const {
  return subject_of(SSL_get0_peer_certificate(ssl_.get()));
}

Result<std::size_t> TlsEngine::read(std::span<char> into) {
  if (failure_) return *failure_;
  if (ERR_peek_error() != 0) ERR_clear_error();
  std::size_t count = 0;
  if (SSL_read_ex(ssl_.get(), into.data(), into.size(), &count) == 1) {
    has_read_ = true;
    taken_since_read_ = 0;
    return count;
  }
  const int cause = SSL_get_error(ssl_.get(), 0);
  if (cause == SSL_ERROR_WANT_READ) return std::size_t{0};
  if (cause != SSL_ERROR_ZERO_RETURN) return take_failure();
  return Error{ErrorCode::network_exception, "the peer closed the connection"};
}

Result<void> TlsEngine::write(ByteView plain) {
  const ByteView first = plain.substr(0, tls_record_size - unsealed_.size());
  unsealed_ += first;
  if (unsealed_.size() < tls_record_size) return {};
  TRY(seal(unsealed_));
  plain.remove_prefix(first.size());
  const std::size_t whole_records = plain.size() - plain.size() % tls_record_size;
  unsealed_ = plain.substr(whole_records);
  return seal(plain.substr(0, whole_records));
}

Result<std::string> TlsEngine::take_output() {
  TRY(seal(std::exchange(unsealed_, {})));
  return std::exchange(output_, {});
}

Result<void> TlsEngine::seal(ByteView plain) {
  constexpr std::size_t overhead_divisor = 128;
  if (plain.empty()) return {};
  if (failure_) return *failure_;
  output_.reserve(output_.size() + plain.size() + plain.size() / overhead_divisor);
  ERR_clear_error();
  std::size_t count = 0;
  if (SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &count) == 1) return {};
  return take_failure();
}

void TlsEngine::say_goodbye() {
  if (!failure_ && SSL_is_init_finished(ssl_.get()) == 1) SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

// In TLS 1.3 a client hears that its certificate is refused only when it first reads.
Error TlsEngine::take_failure() {
  const int reason = ERR_GET_REASON(ERR_peek_error());
  const bool is_refusal = SSL_is_init_finished(ssl_.get()) != 1 || reason >= SSL_AD_REASON_OFFSET;
  std::string cause = take_openssl_error();
  if (reason == SSL_R_CERTIFICATE_VERIFY_FAILED) {
    cause = fmt::format("its certificate is refused: {}",
                        X509_verify_cert_error_string(SSL_get_verify_result(ssl_.get())));
  } else if (reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_HTTP_REQUEST) {
    cause = "it does not speak TLS";
  } else if (reason >= SSL_AD_REASON_OFFSET) {
    cause = fmt::format("it refuses this end: {}", cause);
  }
  const bool is_at_start = is_refusal && !has_read_;
  failure_ =
      Error{is_at_start ? ErrorCode::sasl_authentication_failed : ErrorCode::network_exception,
            std::move(cause)};
  return *failure_;
}

}  // namespace reprise::real
