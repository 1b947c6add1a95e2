#include "core/access/scram.hpp"

#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <nettle/pbkdf2.h>
#include <nettle/sha2.h>

namespace reprise {
namespace {

const std::uint8_t* octets_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.empty() ? "" : text.data());
}

std::uint8_t* octets_to_fill(std::string& text) {
  return reinterpret_cast<std::uint8_t*>(text.data());
}

const nettle_hash& hash_of(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::sha256 ? nettle_sha256 : nettle_sha512;
}

union HashState {
  sha256_ctx sha256;
  sha512_ctx sha512;
};

std::string plain_hash(ScramMechanism mechanism, std::string_view text) {
  const nettle_hash& hash = hash_of(mechanism);
  std::string digest(hash.digest_size, '\0');
  HashState state{};
  hash.init(&state);
  hash.update(&state, text.size(), octets_of(text));
  hash.digest(&state, digest.size(), octets_to_fill(digest));
  return digest;
}

// Both are digests of one hash.
std::string exclusive_or(std::string one, std::string_view other) {
  memxor(one.data(), other.data(), one.size());
  return one;
}

}  // namespace

std::string keyed_hash(ScramMechanism mechanism, std::string_view key, std::string_view text) {
  const nettle_hash& hash = hash_of(mechanism);
  std::string digest(hash.digest_size, '\0');
  HashState outer{};
  HashState inner{};
  HashState state{};
  hmac_set_key(&outer, &inner, &state, &hash, key.size(), octets_of(key));
  hmac_update(&state, &hash, text.size(), octets_of(text));
  hmac_digest(&outer, &inner, &state, &hash, digest.size(), octets_to_fill(digest));
  return digest;
}

std::string salted_password(ScramMechanism mechanism, std::string_view password,
                            std::string_view salt, std::int32_t iterations) {
  invariant(iterations > 0, "a password is hashed at least once");
  const auto derive = mechanism == ScramMechanism::sha256 ? pbkdf2_hmac_sha256 : pbkdf2_hmac_sha512;
  std::string salted(hash_of(mechanism).digest_size, '\0');
  derive(password.size(), octets_of(password), static_cast<unsigned>(iterations), salt.size(),
         octets_of(salt), salted.size(), octets_to_fill(salted));
  return salted;
}

ScramCredential credential_of(ScramMechanism mechanism, std::string salt, std::int32_t iterations,
                              std::string_view salted_password) {
  ScramCredential credential;
  credential.iterations = iterations;
  credential.salt = std::move(salt);
  credential.stored_key =
      plain_hash(mechanism, keyed_hash(mechanism, salted_password, "Client Key"));
  credential.server_key = keyed_hash(mechanism, salted_password, "Server Key");
  return credential;
}

std::string client_proof(ScramMechanism mechanism, std::string_view salted_password,
                         std::string_view transcript) {
  const std::string key = keyed_hash(mechanism, salted_password, "Client Key");
  return exclusive_or(keyed_hash(mechanism, plain_hash(mechanism, key), transcript), key);
}

bool is_proof_of(ScramMechanism mechanism, const ScramCredential& credential,
                 std::string_view proof, std::string_view transcript) {
  if (proof.size() != hash_of(mechanism).digest_size) return false;
  const std::string key =
      exclusive_or(keyed_hash(mechanism, credential.stored_key, transcript), proof);
  return is_same_secret(plain_hash(mechanism, key), credential.stored_key);
}

std::string server_signature(ScramMechanism mechanism, const ScramCredential& credential,
                             std::string_view transcript) {
  return keyed_hash(mechanism, credential.server_key, transcript);
}

// Their digests have one length, so that is not told either.
bool is_same_secret(std::string_view one, std::string_view other) {
  const std::string first = plain_hash(ScramMechanism::sha256, one);
  const std::string second = plain_hash(ScramMechanism::sha256, other);
  return memeql_sec(first.data(), second.data(), first.size()) != 0;
}

}  // namespace reprise
