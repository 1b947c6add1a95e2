// TLS with no I/O: bytes from the peer go in, and bytes for the peer come out.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <openssl/ssl.h>

#include "core/base/bytes.hpp"
#include "real/runtime/tls_stores.hpp"

namespace reprise::real {

// Nobody changes it, so any thread may use it.
using TlsContext = std::shared_ptr<SSL_CTX>;

Result<TlsContext> make_tls_context(const TlsSettings& settings, const TlsFiles& files);

struct TlsRole {
  bool is_server = false;
  ClientAuth client_auth = ClientAuth::none;  // Of a server.
  std::string server_name;                    // Of a client.
  bool verifies_name = false;
};

// One end of one connection, used by one thread at a time. An error holds only the cause, and is
// final.
class TlsEngine {
 public:
  TlsEngine(const TlsContext& context, const TlsRole& role);
  TlsEngine(const TlsEngine&) = delete;
  TlsEngine& operator=(const TlsEngine&) = delete;

  // Only when it has no input left.
  void feed(Bytes from_peer) { input_ = std::move(from_peer); }
  bool has_input() const { return !input_.empty(); }
  std::size_t input_size() const { return input_.size(); }
  // No less than it holds of a record that has not all come.
  std::size_t partial_size() const { return taken_since_read_; }
  std::size_t output_size() const { return output_.size() + unsealed_.size(); }
  Result<std::string> take_output();

  // Returns whether it is done, or else needs input. It takes milliseconds.
  Result<bool> shake_hands();
  std::string peer_subject() const;

  // Returns how much it has decrypted: nothing if it needs input.
  Result<std::size_t> read(std::span<char> into);
  Result<void> write(ByteView plain);
  void say_goodbye();

 private:
  static const BIO_METHOD* pipe_method();
  static int read_pipe(BIO* pipe, char* into, std::size_t room, std::size_t* count);
  static int write_pipe(BIO* pipe, const char* bytes, std::size_t size, std::size_t* count);

  Result<void> seal(ByteView plain);
  Error take_failure();

  Bytes input_;
  std::size_t taken_since_read_ = 0;
  std::string unsealed_;  // Small writes, which will share a record.
  std::string output_;
  bool has_read_ = false;
  std::optional<Error> failure_;
  Owned<SSL, SSL_free> ssl_;
};

}  // namespace reprise::real
