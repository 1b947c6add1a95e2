#include <algorithm>

#include "core/access/base64.hpp"
#include "core/access/sasl.hpp"
#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"
#include "core/base/text.hpp"
#include "core/env/wait.hpp"

namespace reprise::access {
namespace {

Error malformed_token(SaslMechanism mechanism) {
  return fail(ErrorCode::sasl_authentication_failed, "its {} token is malformed",
              name_of(mechanism));
}

Error wrong_password(std::string_view user) {
  return fail(ErrorCode::sasl_authentication_failed, "user {} is unknown, or the password is wrong",
              quote(user));
}

Error acts_for_another(std::string_view user) {
  return fail(ErrorCode::sasl_authentication_failed, "user {} asks to act as another", quote(user));
}

// What `password` gives with the salt and the iterations of `model`.
ScramCredential derive_like(const Env& env, ScramMechanism mechanism, const ScramCredential& model,
                            std::string_view password) {
  return offload(env, [mechanism, model, secret = std::string{password}] {
    return credential_of(mechanism, model.salt, model.iterations,
                         salted_password(mechanism, secret, model.salt, model.iterations));
  });
}

bool has_password(const Env& env, const Account& account, std::string_view password) {
  const auto is_it = [&](const std::string& known) { return is_same_secret(known, password); };
  if (std::ranges::any_of(account.passwords, is_it)) return true;
  return std::ranges::any_of(account.credentials, [&](const auto& entry) {
    const auto& [mechanism, stored] = entry;
    return is_same_secret(derive_like(env, mechanism, stored, password).stored_key,
                          stored.stored_key);
  });
}

Result<ProvenUser> verify_plain(const Env& env, const Registry& registry, std::string_view token) {
  if (std::ranges::count(token, '\0') != 2) return malformed_token(SaslMechanism::plain);
  const std::size_t first = token.find('\0');
  const std::size_t second = token.rfind('\0');
  const std::string_view acts_as = token.substr(0, first);
  const std::string user{token.substr(first + 1, second - first - 1)};
  const std::string_view password = token.substr(second + 1);
  if (user.empty() || password.empty()) return malformed_token(SaslMechanism::plain);
  if (!acts_as.empty() && acts_as != user) return acts_for_another(user);
  if (!has_password(env, registry.account_of(user), password)) return wrong_password(user);
  return ProvenUser{user, ""};
}

struct ScramOpening {
  std::string_view header;
  std::string_view body;
  std::string user;
  std::string_view nonce;
};

Result<ScramOpening> read_opening(SaslMechanism mechanism, std::string_view token) {
  std::string_view rest = token;
  const std::string_view binding = take_field(rest);
  const std::string_view acts_as = take_field(rest);
  const std::string_view body = rest;
  const std::string_view name = take_attribute(rest, 'n').value_or("");
  const std::optional<std::string_view> nonce = take_attribute(rest, 'r');
  const std::string user = unescape_name(name).value_or("");
  if ((binding != "n" && binding != "y") || user.empty() || !nonce) {
    return malformed_token(mechanism);
  }
  if (!acts_as.empty() && acts_as != fmt::format("a={}", name)) return acts_for_another(user);
  return ScramOpening{token.substr(0, token.size() - body.size()), body, user, *nonce};
}

struct ScramClosing {
  std::string_view body;
  std::string proof;
};

Result<ScramClosing> read_closing(SaslMechanism mechanism, std::string_view token,
                                  const ScramOpening& opening, const std::string& nonce) {
  constexpr std::string_view before_proof = ",p=";
  const std::size_t proof_at = token.rfind(before_proof);
  if (proof_at == std::string_view::npos) return malformed_token(mechanism);
  const std::string_view body = token.substr(0, proof_at);
  std::string_view rest = body;
  const bool repeats_header = take_attribute(rest, 'c') == to_base64(opening.header);
  const std::string_view told = take_attribute(rest, 'r').value_or("");
  // librdkafka before 2.6.1 puts its own nonce before the whole one.
  const bool repeats_nonce = told == nonce || told == std::string{opening.nonce} + nonce;
  std::optional<std::string> proof = from_base64(token.substr(proof_at + before_proof.size()));
  if (!repeats_header || !repeats_nonce || !proof) return malformed_token(mechanism);
  return ScramClosing{body, std::move(*proof)};
}

// One that has no keys matches no proof.
ScramCredential credential_to_show(const Registry& registry, SaslMechanism mechanism,
                                   const std::string& user, const Account& account) {
  const auto stored = account.credentials.find(scram_of(mechanism));
  if (stored != account.credentials.end()) return stored->second;
  return {.iterations = least_scram_iterations,
          .salt = keyed_hash(ScramMechanism::sha256, registry.salt_seed,
                             fmt::format("{} {}", name_of(mechanism), user))};
}

Result<ProvenUser> verify_scram(const Env& env, SaslMechanism mechanism, const Registry& registry,
                                std::string_view first_token, const SwapTokens& swap) {
  const ScramOpening opening = TRY(read_opening(mechanism, first_token));
  const Account account = registry.account_of(opening.user);
  const ScramCredential shown = credential_to_show(registry, mechanism, opening.user, account);
  const std::string nonce = std::string{opening.nonce} + draw_nonce(env.random);
  const std::string challenge =
      fmt::format("r={},s={},i={}", nonce, to_base64(shown.salt), shown.iterations);
  const std::string second_token = TRY(swap(challenge));
  const ScramClosing closing = TRY(read_closing(mechanism, second_token, opening, nonce));

  const ScramMechanism hash = scram_of(mechanism);
  const std::string transcript = fmt::format("{},{},{}", opening.body, challenge, closing.body);
  std::vector<ScramCredential> candidates{shown};
  for (const std::string& password : account.passwords) {
    candidates.push_back(derive_like(env, hash, shown, password));
  }
  for (const ScramCredential& candidate : candidates) {
    if (!is_proof_of(hash, candidate, closing.proof, transcript)) continue;
    env.probes.reached("a user proves a password by SCRAM");
    return ProvenUser{opening.user,
                      "v=" + to_base64(server_signature(hash, candidate, transcript))};
  }
  return wrong_password(opening.user);
}

}  // namespace

Result<ProvenUser> verify_login(const Env& env, SaslMechanism mechanism, const Registry& registry,
                                std::string_view first_token, const SwapTokens& swap) {
  if (mechanism == SaslMechanism::plain) return verify_plain(env, registry, first_token);
  return verify_scram(env, mechanism, registry, first_token, swap);
}

}  // namespace reprise::access
