#include "net/client/session.hpp"

#include <algorithm>

#include "net/login/dial.hpp"

namespace reprise::client {

Result<std::unique_ptr<Session>> Session::open(const Env& env, const Address& address,
                                               const ClientSettings& settings) {
  const Instant connected_by = env.clock.after(settings.connection_setup_timeout);
  const Result<login::Dialled> dialled =
      login::dial(env, address, settings.login, settings.client_id, connected_by);
  // Callers go by is_retriable(), and a broker that refuses connections may be restarting.
  if (dialled.code() == ErrorCode::broker_not_available) {
    return Error{ErrorCode::network_exception, dialled.error().message};
  }
  const auto [connection, lifetime] = TRY(dialled);
  auto session = std::make_unique<Session>(wire::Channel{env, connection, settings.client_id});
  if (lifetime.count() > 0) session->stale_at_ = env.clock.after(lifetime - lifetime / 4);

  // Every broker since Kafka 2.4 knows this version, so one question is enough.
  constexpr Version known_to_all = 3;
  const wire::ApiVersionsRequest question{.software_name = "reprise", .software_version = "0"};
  wire::ApiVersionsResponse answer = TRY(
      session->channel_.call(question, known_to_all, env.clock.after(settings.request_timeout)));
  if (answer.error != ErrorCode::none) {
    return fail(answer.error, "{} does not say which versions it serves", to_string(address));
  }
  session->served_ = std::move(answer.apis);
  return session;
}

Result<Version> Session::version_of(const wire::Api& api, Version limit) const {
  for (const auto& [key, oldest, newest] : served_) {
    const Version best = std::min({newest, api.versions.newest, limit});
    if (key == api.key && best >= std::max(oldest, api.versions.oldest)) return best;
  }
  return fail(ErrorCode::unsupported_version, "the broker serves no version of {} that we know",
              api.name);
}

}  // namespace reprise::client
