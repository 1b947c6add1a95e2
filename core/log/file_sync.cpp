#include "core/log/file_sync.hpp"

#include "core/env/wait.hpp"

namespace reprise {

Result<void> sync_file(const Env& env, File& file) {
  Result<void> outcome = await(env, file.sync());
  if (outcome || env.safeguards.guard_against(Safeguard::fsync_retried)) return outcome;
  return await(env, file.sync());
}

Result<void> distrust_cache(const Env& env, File& file) {
  if (!env.safeguards.guard_against(Safeguard::fsync_retried)) return {};
  return await(env, file.drop_cache());
}

}  // namespace reprise
