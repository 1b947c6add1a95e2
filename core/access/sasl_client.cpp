#include "core/access/base64.hpp"
#include "core/access/sasl.hpp"
#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"
#include "core/env/wait.hpp"

namespace reprise::access {
namespace {

// A server that asks for more would only keep a worker busy.
constexpr std::int32_t most_iterations_obeyed = 1'000'000;

struct ScramChallenge {
  std::string nonce;
  std::string salt;
  std::int32_t iterations = 0;
};

Error distrust_server(std::string_view why) {
  return fail(ErrorCode::sasl_authentication_failed, "the server {}", why);
}

Result<ScramChallenge> read_challenge(std::string_view rest, std::string_view own_nonce) {
  const std::string nonce{take_attribute(rest, 'r').value_or("")};
  const std::optional<std::string> salt = from_base64(take_attribute(rest, 's').value_or(""));
  const std::int64_t iterations = parse_integer(take_attribute(rest, 'i').value_or("")).value_or(0);
  if (!nonce.starts_with(own_nonce) || !salt) return distrust_server("does not speak SCRAM");
  if (iterations < least_scram_iterations || iterations > most_iterations_obeyed) {
    return distrust_server(fmt::format("asks for {} iterations, outside {} to {}", iterations,
                                       least_scram_iterations, most_iterations_obeyed));
  }
  return ScramChallenge{nonce, *salt, static_cast<std::int32_t>(iterations)};
}

Result<void> prove_by_scram(const Env& env, const Login& login, const SwapTokens& swap) {
  constexpr std::string_view header = "n,,";  // No channel binding, and for nobody else.
  const ScramMechanism mechanism = scram_of(login.mechanism);
  const std::string nonce = draw_nonce(env.random);
  const std::string opening = fmt::format("n={},r={}", escape_name(login.user), nonce);
  const std::string told = TRY(swap(std::string{header} + opening));
  const ScramChallenge challenge = TRY(read_challenge(told, nonce));

  const std::string salted = offload(env, [mechanism, challenge, password = login.password] {
    return salted_password(mechanism, password, challenge.salt, challenge.iterations);
  });
  const std::string closing = fmt::format("c={},r={}", to_base64(header), challenge.nonce);
  const std::string transcript = fmt::format("{},{},{}", opening, told, closing);
  const std::string proof = to_base64(client_proof(mechanism, salted, transcript));
  const std::string verdict = TRY(swap(fmt::format("{},p={}", closing, proof)));

  const ScramCredential known =
      credential_of(mechanism, challenge.salt, challenge.iterations, salted);
  std::string_view rest = verdict;
  const std::string_view signature = take_attribute(rest, 'v').value_or("");
  if (is_same_secret(signature, to_base64(server_signature(mechanism, known, transcript)))) {
    return {};
  }
  return distrust_server("cannot prove that it knows this user");
}

}  // namespace

Result<void> prove_login(const Env& env, const Login& login, const SwapTokens& swap) {
  if (login.mechanism != SaslMechanism::plain) return prove_by_scram(env, login, swap);
  TRY(swap('\0' + login.user + '\0' + login.password));
  return {};
}

}  // namespace reprise::access
