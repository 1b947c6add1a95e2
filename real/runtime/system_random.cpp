#include "real/runtime/system_random.hpp"

#include <openssl/rand.h>

#include "core/base/invariant.hpp"

namespace reprise::real {
namespace {

std::mt19937_64 seeded_by_the_system() {
  std::random_device device;
  std::seed_seq seeds{device(), device(), device(), device()};
  return std::mt19937_64{seeds};
}

}  // namespace

SystemRandom::SystemRandom() : engine_(seeded_by_the_system()) {}

void SystemRandom::secret_bytes(std::span<std::uint8_t> out) {
  const int status = RAND_bytes(out.data(), static_cast<int>(out.size()));
  invariant(status == 1, "OpenSSL has random bytes");
}

}  // namespace reprise::real
