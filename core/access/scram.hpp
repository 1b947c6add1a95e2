// The arithmetic of SCRAM (RFC 5802). As in Kafka, a password is its bytes, with no SASLprep.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/metadata/access_records.hpp"

namespace reprise {

// PBKDF2, which takes milliseconds: offload it.
std::string salted_password(ScramMechanism mechanism, std::string_view password,
                            std::string_view salt, std::int32_t iterations);

// What a server keeps: enough to check a proof, and not to make one.
ScramCredential credential_of(ScramMechanism mechanism, std::string salt, std::int32_t iterations,
                              std::string_view salted_password);

// `transcript` is the RFC's AuthMessage.
std::string client_proof(ScramMechanism mechanism, std::string_view salted_password,
                         std::string_view transcript);
bool is_proof_of(ScramMechanism mechanism, const ScramCredential& credential,
                 std::string_view proof, std::string_view transcript);
std::string server_signature(ScramMechanism mechanism, const ScramCredential& credential,
                             std::string_view transcript);

std::string keyed_hash(ScramMechanism mechanism, std::string_view key, std::string_view text);

// The time that it takes tells nothing of where they differ.
bool is_same_secret(std::string_view one, std::string_view other);

}  // namespace reprise
