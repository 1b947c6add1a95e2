#include "core/log/log_folder.hpp"

#include <algorithm>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "core/log/segment_files.hpp"

namespace reprise {
namespace {

// A log's folder ends in a number, so no topic can have this name.
constexpr std::string_view unused_suffix = ".unused-log";

Result<std::optional<LogIdentity>> identify_log(const Env& env, const std::string& data_folder,
                                                const std::string& name) {
  const std::string folder = path_in(data_folder, name);
  auto log = read_sealed_file<LogIdentity>(env, path_in(folder, LogIdentity::file_name));
  if (log && (!*log || to_string((*log)->name) != name)) {
    env.log.warning("{} is not a partition's folder; leaving it alone", folder);
    return std::nullopt;
  }
  return log;
}

}  // namespace

Result<FoundFolders> find_log_folders(const Env& env, const std::string& data_folder) {
  FoundFolders found;
  std::vector<std::string> names;
  const std::vector<DirectoryEntry> entries = TRY(await(env, env.disk.list(data_folder)));
  for (const DirectoryEntry& entry : entries) {
    if (!entry.is_directory || entry.name == "lost+found") continue;
    if (entry.name.ends_with(unused_suffix)) {
      found.unused.push_back(path_in(data_folder, entry.name));
    } else {
      names.push_back(entry.name);
    }
  }

  const auto identify = [&](std::size_t i) -> Result<void> {
    const Result<std::optional<LogIdentity>> read = identify_log(env, data_folder, names[i]);
    if (read.code() == ErrorCode::corrupt_message) {
      env.log.error("{}", read.error().message);
      found.nameless.push_back(names[i]);
    } else if (const std::optional<LogIdentity> log = TRY(read)) {
      found.logs.push_back(*log);
    }
    return {};
  };
  TRY(run_concurrently(env, names.size(), identify));
  return found;
}

Result<void> restore_identities(const Env& env, const std::string& data_folder,
                                const std::vector<LogIdentity>& saved, FoundFolders& found) {
  for (const std::string& name : found.nameless) {
    const std::string folder = path_in(data_folder, name);
    const auto may_be_it = [&](const LogIdentity& log) { return to_string(log.name) == name; };
    if (std::ranges::count_if(saved, may_be_it) != 1) {
      env.log.error("the checkpoint does not say whose {} is; leaving it alone", folder);
      continue;
    }
    const LogIdentity& log = *std::ranges::find_if(saved, may_be_it);
    env.probes.reached("a log's identity is restored");
    env.log.warning("writing the identity of {} again, from the checkpoint", folder);
    TRY(replace_file(env, folder, LogIdentity::file_name, seal(log)));
    found.logs.push_back(log);
  }
  return {};
}

Result<void> make_log_folder(const Env& env, const std::string& data_folder,
                             const LogIdentity& log) {
  const std::string folder = unused_path(data_folder, log.id);
  TRY(await(env, env.disk.make_directory(folder)));
  TRY(write_whole_file(env, path_in(folder, LogIdentity::file_name), seal(log)));
  // Until a checkpoint knows the log, recovery takes its lowest segment for its start. So that one
  // must not be lost while a later one survives.
  const std::string first_segment = path_in(folder, segment_file_name(Offset{0}, records_suffix));
  TRY(await(env, env.disk.open(first_segment, Open::or_create)));
  TRY(await(env, env.disk.sync_directory(folder)));
  return await(env, env.disk.rename(folder, path_in(data_folder, to_string(log.name))));
}

Result<std::string> disuse_log_folder(const Env& env, const std::string& data_folder,
                                      const LogIdentity& log) {
  std::string unused = unused_path(data_folder, log.id);
  TRY(await(env, env.disk.rename(path_in(data_folder, to_string(log.name)), unused)));
  return unused;
}

std::string unused_path(const std::string& data_folder, LogId log) {
  const auto id = static_cast<std::uint64_t>(log);
  return path_in(data_folder, fmt::format("{:016x}{}", id, unused_suffix));
}

Result<void> remove_unused_folder(const Env& env, const std::string& path) {
  const std::vector<DirectoryEntry> entries = TRY(await(env, env.disk.list(path)));
  for (const DirectoryEntry& entry : entries) {
    TRY(await(env, env.disk.remove(path_in(path, entry.name))));
  }
  return await(env, env.disk.remove(path));
}

}  // namespace reprise
