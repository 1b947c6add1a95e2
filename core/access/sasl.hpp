// SASL's exchanges, apart from how their tokens travel: PLAIN (RFC 4616) and SCRAM (RFC 5802).
// Both ends run in tasks, and offload the hashing of passwords.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/access/security.hpp"
#include "core/env/env.hpp"
#include "core/metadata/access_image.hpp"

namespace reprise::access {

// Sends a token to the other end, and returns its next one.
using SwapTokens = std::function<Result<std::string>(std::string token)>;

// The client's end. With SCRAM, the server has to prove that it knows the user too.
Result<void> prove_login(const Env& env, const Login& login, const SwapTokens& swap);

// All the ways in which one user can be recognised. An unknown user has none.
struct Account {
  AccessImage::Credentials credentials;
  std::vector<std::string> passwords;  // From the node's settings.
};

struct Registry {
  // Called once, before anything waits.
  std::function<Account(const std::string& user)> account_of;
  // A user with no credential is shown a salt that is made from this, so it should be the same on
  // every node and unknown to strangers.
  std::string salt_seed;
};

struct ProvenUser {
  std::string name;
  std::string last_token;  // Still to be sent.
};

// The server's end. An unknown user is led through the same steps as one with a wrong password, to
// the same sasl_authentication_failed. Its message is for the log, and not for the client.
Result<ProvenUser> verify_login(const Env& env, SaslMechanism mechanism, const Registry& registry,
                                std::string_view first_token, const SwapTokens& swap);

}  // namespace reprise::access
