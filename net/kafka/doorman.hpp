#pragma once

#include <optional>
#include <string>

#include "core/access/sasl.hpp"
#include "net/kafka/client_link.hpp"
#include "net/kafka/context.hpp"
#include "net/wire/frame.hpp"
#include "net/wire/sasl.hpp"

namespace reprise::kafka {

// Finds out who is at the other end of one connection, by TLS and SASL as its listener says. Until
// then that end gets little room and little time. Every error ends the connection.
class Doorman {
 public:
  Doorman(const Env& env, const Broker& broker, const ListenerSettings& listener, ClientLink& link)
      : env_(env), broker_(broker), listener_(listener), link_(link) {}

  // Before the first request.
  Result<void> greet();

  // If so, log_in() takes the request, and goes on with the link until the exchange is over.
  bool begins_login(const wire::RequestHeader& header) const;
  Result<void> log_in(const wire::RequestFrame& handshake);

  // For any other request.
  Result<void> let_pass(const wire::RequestHeader& header) const;

  // Such as "User:alice".
  const std::string& principal() const { return principal_; }

 private:
  void restrict_link();
  Result<SaslMechanism> agree_on_mechanism(const wire::RequestFrame& handshake);
  Result<access::ProvenUser> hear_out(SaslMechanism mechanism);
  access::Account account_of(const std::string& user, SaslMechanism mechanism) const;
  Result<std::string> receive_token();
  Result<void> answer_token(const wire::SaslAuthenticateResponse& response);
  void refuse(SaslMechanism mechanism);

  const Env& env_;
  const Broker& broker_;
  const ListenerSettings& listener_;
  ClientLink& link_;
  std::string principal_{anonymous_user};
  bool is_logged_in_ = false;
  // When the time to log in, or else the login, runs out.
  std::optional<Instant> deadline_;

  // Of the exchange that is under way.
  bool has_bare_tokens_ = false;
  wire::Correlation last_token_;
  Instant last_token_at_;
};

// The answers where no login is expected.
wire::SaslHandshakeResponse handle(const Context&, const wire::SaslHandshakeRequest&);
wire::SaslAuthenticateResponse handle(const Context&, const wire::SaslAuthenticateRequest&);

}  // namespace reprise::kafka
