#include "core/log/file_read.hpp"

#include "core/env/wait.hpp"

namespace reprise {

Result<Bytes> read_file(const Env& env, File& file, std::uint64_t position, std::size_t size) {
  Result<Bytes> bytes = await(env, file.read(position, size));
  for (const int pause_ms : {1, 10, 100, 900}) {
    if (bytes) return bytes;
    sleep_for(env, std::chrono::milliseconds{pause_ms});
    bytes = await(env, file.read(position, size));
  }
  if (bytes) return bytes;
  env.probes.reached("a sector cannot be read");
  return Error{ErrorCode::corrupt_message, bytes.error().message};
}

}  // namespace reprise
