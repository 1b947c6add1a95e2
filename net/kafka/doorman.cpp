#include "net/kafka/doorman.hpp"

#include <algorithm>

#include "core/access/principal_rules.hpp"
#include "core/base/big_endian.hpp"
#include "core/base/text.hpp"
#include "net/kafka/node_authority.hpp"
#include "net/wire/api_versions.hpp"

namespace reprise::kafka {
namespace {

bool is_request_of(const wire::Api& api, const wire::RequestHeader& header) {
  return header.api_key == api.key && api.versions.contains(header.version);
}

wire::Correlation correlation_in(const wire::RequestHeader& header) {
  return {header.correlation_id, header.version};
}

void add_password(access::Account& account, const SettingValues& passwords,
                  const std::string& user) {
  const auto found = passwords.find(user);
  if (found != passwords.end()) account.passwords.push_back(found->second);
}

}  // namespace

Result<void> Doorman::greet() {
  const ListenerSecurity& security = listener_.security;
  if (security.protocol == SecurityProtocol::plaintext) return {};
  restrict_link();
  const std::string subject = TRY(link_.peer_subject());
  if (uses_sasl(security.protocol)) return {};
  if (!subject.empty()) {
    principal_ = "User:" + TRY(user_of_subject(security.principal_rules, subject));
  }
  deadline_.reset();
  link_.lift_restriction();
  return {};
}

void Doorman::restrict_link() {
  const NodeSecurity& limits = broker_.settings().security;
  deadline_ = env_.clock.after(limits.login_timeout);
  link_.restrict_to(static_cast<std::size_t>(limits.most_login_bytes), *deadline_);
}

bool Doorman::begins_login(const wire::RequestHeader& header) const {
  if (!is_request_of(wire::SaslHandshakeRequest::api, header)) return false;
  if (!uses_sasl(listener_.security.protocol)) return false;
  return !is_logged_in_ || (deadline_ && header.version >= 1);
}

Result<void> Doorman::let_pass(const wire::RequestHeader& header) const {
  if (!deadline_) return {};
  if (env_.clock.now() >= *deadline_) {
    env_.probes.reached("a login runs out");
    return Error{ErrorCode::request_timed_out, "it has not logged in, or not again, in time"};
  }
  if (is_logged_in_ || header.api_key == wire::ApiVersionsRequest::api.key) return {};
  return fail(ErrorCode::illegal_sasl_state, "client {} has not logged in, but listener {} is {}",
              quote(header.client_id.value_or("")), listener_.name,
              name_of(listener_.security.protocol));
}

Result<void> Doorman::log_in(const wire::RequestFrame& handshake) {
  if (is_logged_in_) restrict_link();
  const SaslMechanism mechanism = TRY(agree_on_mechanism(handshake));
  Result<access::ProvenUser> user = hear_out(mechanism);
  if (user.code() == ErrorCode::sasl_authentication_failed) refuse(mechanism);
  if (!user) return user.error();

  const std::chrono::milliseconds lifetime = listener_.security.session_lifetime;
  principal_ = "User:" + user->name;
  is_logged_in_ = true;
  deadline_.reset();
  if (lifetime.count() > 0) deadline_ = env_.clock.after(lifetime);
  link_.lift_restriction();
  return answer_token(
      {.token = Bytes{std::move(user->last_token)}, .session_lifetime_ms = lifetime.count()});
}

Result<SaslMechanism> Doorman::agree_on_mechanism(const wire::RequestFrame& handshake) {
  const auto request = TRY(wire::decode_request<wire::SaslHandshakeRequest>(handshake));
  has_bare_tokens_ = handshake.header.version == 0;
  Result<SaslMechanism> agreed =
      fail(ErrorCode::unsupported_sasl_mechanism,
           "it asks for {}, which is not in sasl.enabled.mechanisms", quote(request.mechanism));
  wire::SaslHandshakeResponse response;
  for (const SaslMechanism offered : listener_.security.mechanisms) {
    response.mechanisms.emplace_back(name_of(offered));
    if (name_of(offered) == request.mechanism) agreed = offered;
  }
  response.error = agreed.code();
  std::vector<Chunk> reply;
  TRY(wire::encode_response<wire::SaslHandshakeRequest>(reply, response,
                                                        correlation_in(handshake.header)));
  TRY(link_.send(std::move(reply)));
  return agreed;
}

Result<access::ProvenUser> Doorman::hear_out(SaslMechanism mechanism) {
  const access::Registry registry{
      .account_of = [&](const std::string& user) { return account_of(user, mechanism); },
      .salt_seed = to_string(broker_.cluster_id())};
  const auto swap = [this](std::string challenge) -> Result<std::string> {
    TRY(answer_token({.token = Bytes{std::move(challenge)}}));
    return receive_token();
  };
  const std::string first_token = TRY(receive_token());
  access::ProvenUser user = TRY(access::verify_login(env_, mechanism, registry, first_token, swap));
  if (!is_logged_in_ || principal_ == "User:" + user.name) return user;
  return fail(ErrorCode::sasl_authentication_failed, "{} logs in again as user {}",
              quote(principal_), quote(user.name));
}

access::Account Doorman::account_of(const std::string& user, SaslMechanism mechanism) const {
  const BrokerSettings& settings = broker_.settings();
  const auto& users = broker_.image().access().users;
  access::Account account;
  if (const auto stored = users.find(user); stored != users.end()) {
    account.credentials = stored->second;
  } else {
    add_password(account, settings.security.initial_passwords, user);
  }
  if (mechanism == SaslMechanism::plain) {
    add_password(account, listener_.security.plain_passwords, user);
  }
  // Whatever the metadata says: nodes must reach each other before they can read it, or mend it.
  const Login* own = own_login_at(settings, listener_);
  if (own != nullptr && own->user == user &&
      std::ranges::count(account.passwords, own->password) == 0) {
    account.passwords.push_back(own->password);
  }
  return account;
}

Result<std::string> Doorman::receive_token() {
  Bytes bytes = TRY(link_.receive()).bytes;
  last_token_at_ = env_.clock.now();
  if (has_bare_tokens_) return std::string{bytes.view()};
  const wire::RequestFrame frame = TRY(wire::decode_request_header(std::move(bytes)));
  if (!is_request_of(wire::SaslAuthenticateRequest::api, frame.header)) {
    return Error{ErrorCode::illegal_sasl_state, "it sends another request amid its login"};
  }
  last_token_ = correlation_in(frame.header);
  const auto request = TRY(wire::decode_request<wire::SaslAuthenticateRequest>(frame));
  return std::string{request.token.view()};
}

Result<void> Doorman::answer_token(const wire::SaslAuthenticateResponse& response) {
  std::vector<Chunk> reply;
  if (has_bare_tokens_) {
    std::string frame;
    append_big_endian(frame, static_cast<std::int32_t>(response.token.size()));
    reply.emplace_back(Bytes{frame + std::string{response.token.view()}});
  } else {
    TRY(wire::encode_response<wire::SaslAuthenticateRequest>(reply, response, last_token_));
  }
  return link_.send(std::move(reply));
}

// The pause slows guessing, and hides how much hashing there was for this name. A bare token
// cannot carry an error.
void Doorman::refuse(SaslMechanism mechanism) {
  sleep_until(env_, last_token_at_ + broker_.settings().security.refusal_delay);
  if (has_bare_tokens_) return;
  (void)answer_token({.error = ErrorCode::sasl_authentication_failed,
                      .error_message = fmt::format(
                          "Authentication failed: wrong name or password for SASL mechanism {}",
                          name_of(mechanism))});
}

wire::SaslHandshakeResponse handle(const Context&, const wire::SaslHandshakeRequest&) {
  return {.error = ErrorCode::illegal_sasl_state};
}

wire::SaslAuthenticateResponse handle(const Context&, const wire::SaslAuthenticateRequest&) {
  return {.error = ErrorCode::illegal_sasl_state,
          .error_message = "no login is under way on this connection"};
}

}  // namespace reprise::kafka
