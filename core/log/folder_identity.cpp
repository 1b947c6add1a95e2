#include "core/log/folder_identity.hpp"

#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "core/log/checkpoint.hpp"

namespace reprise {
namespace {

constexpr std::string_view kafkas_identity_file = "meta.properties";

// "a/b/c" gives ".", "a" and "a/b".
std::vector<std::string> ancestors_of(const std::string& path) {
  std::vector<std::string> ancestors{path.starts_with('/') ? "/" : "."};
  for (std::size_t end = 1; end + 1 < path.size(); ++end) {
    if (path[end] == '/' && path[end - 1] != '/') ancestors.push_back(path.substr(0, end));
  }
  return ancestors;
}

Result<void> make_path(const Env& env, const std::string& path) {
  std::vector<std::string> folders = ancestors_of(path);
  folders.push_back(path);
  for (const std::string& folder : folders) {
    const bool exists = TRY(await(env, env.disk.exists(folder)));
    if (!exists) TRY(await(env, env.disk.make_directory(folder)));
  }
  return {};
}

// Any of them may be new, made by us or just before. One that we may not read is neither.
void sync_ancestors(const Env& env, const std::string& path) {
  for (const std::string& ancestor : ancestors_of(path)) {
    const Result<void> synced = await(env, env.disk.sync_directory(ancestor));
    if (!synced) env.log.debug("{}", synced.error().message);
  }
}

bool is_harmless(std::string_view name) {
  return name == "lost+found" || name.starts_with('.') ||
         name == std::string{FolderIdentity::file_name}.append(unfinished_suffix);
}

Result<void> check_unused(const Env& env, const std::string& path) {
  if (TRY(await(env, env.disk.exists(path_in(path, kafkas_identity_file))))) {
    return fail(ErrorCode::kafka_storage_error,
                "{} is a data folder of Apache Kafka; set log.dirs to a new or empty folder", path);
  }
  const std::vector<DirectoryEntry> entries = TRY(await(env, env.disk.list(path)));
  for (const DirectoryEntry& entry : entries) {
    if (is_harmless(entry.name)) continue;
    return fail(ErrorCode::kafka_storage_error,
                "{} is not a data folder of Reprise, and holds {}; set log.dirs to a new or empty "
                "folder",
                path, quote(entry.name));
  }
  return {};
}

Result<FolderIdentity> adopt(const Env& env, const std::string& path, NodeId node) {
  TRY(check_unused(env, path));
  sync_ancestors(env, path);
  const FolderIdentity identity{node, env.random.uuid()};
  TRY(replace_file(env, path, FolderIdentity::file_name, seal(identity)));
  return identity;
}

// An intact checkpoint shows that the folder is one of ours. It goes on under a new directory id,
// which puts all of its replicas in doubt.
Result<FolderIdentity> renew(const Env& env, const std::string& path, NodeId node,
                             const Error& damage) {
  const auto checkpoint = read_sealed_file<Checkpoint>(env, path_in(path, Checkpoint::file_name));
  // If neither can be read, it may as well be the whole disk that fails, and only for now.
  if (checkpoint.code() == ErrorCode::corrupt_message) {
    return Error{ErrorCode::kafka_storage_error, damage.message};
  }
  if (!TRY(checkpoint)) return damage;
  env.probes.reached("a data folder's identity is renewed");
  env.log.warning("{}; taking the folder for node {}'s, under a new id", damage.message, node);
  TRY(await(env, env.disk.remove(path_in(path, kafkas_identity_file))));
  const FolderIdentity identity{node, env.random.uuid()};
  TRY(replace_file(env, path, FolderIdentity::file_name, seal(identity)));
  return identity;
}

Result<FolderIdentity> find_identity(const Env& env, const std::string& path, NodeId node) {
  const auto read = read_sealed_file<FolderIdentity>(env, path_in(path, FolderIdentity::file_name));
  if (read.code() == ErrorCode::corrupt_message) return renew(env, path, node, read.error());
  const std::optional<FolderIdentity> identity = TRY(read);
  return identity ? *identity : adopt(env, path, node);
}

// Kafka's tool for adding a voter takes the directory's id from this file. We never read it.
Result<void> describe_to_kafkas_tools(const Env& env, const std::string& path,
                                      const FolderIdentity& identity) {
  if (TRY(await(env, env.disk.exists(path_in(path, kafkas_identity_file))))) return {};
  std::string text = fmt::format("version=0\ndirectory.id={}\n", to_string(identity.directory));
  return replace_file(env, path, kafkas_identity_file, {Bytes{std::move(text)}});
}

}  // namespace

Result<ClaimedFolder> claim_folder(const Env& env, const std::string& path, NodeId node) {
  TRY(make_path(env, path));
  auto lock = await(env, env.disk.lock(path));
  if (!lock) {
    return fail(lock.code(), "{}; if another broker uses that folder, stop it or change log.dirs",
                lock.error().message);
  }

  const FolderIdentity identity = TRY(find_identity(env, path, node));
  if (identity.node != node) {
    return fail(ErrorCode::kafka_storage_error,
                "{} belongs to node {}, and this is node {}; correct node.id or log.dirs", path,
                identity.node, node);
  }
  TRY(describe_to_kafkas_tools(env, path, identity));
  return ClaimedFolder{*lock, identity};
}

}  // namespace reprise
