#include "core/log/segment_files.hpp"

#include <algorithm>
#include <charconv>

#include "core/env/wait.hpp"
#include "core/log/sealed.hpp"

namespace reprise {
namespace {

constexpr std::string_view staged_suffix = ".staged";
constexpr std::size_t digits_of_base = 20;

}  // namespace

std::string segment_file_name(Offset base, std::string_view suffix) {
  return fmt::format("{:0{}}{}", base.value, digits_of_base, suffix);
}

std::string segment_path(std::string_view folder, Offset base, std::string_view suffix,
                         std::string_view staging) {
  return path_in(folder, segment_file_name(base, suffix).append(staging));
}

std::optional<Offset> base_of_segment_file(std::string_view name) {
  if (std::ranges::count(segment_suffixes, suffix_of_segment_file(name)) == 0) return std::nullopt;
  if (name.starts_with('-')) return std::nullopt;
  Offset base;
  const char* suffix = name.data() + digits_of_base;
  const auto [stop, error] = std::from_chars(name.data(), suffix, base.value);
  if (stop != suffix || error != std::errc{}) return std::nullopt;
  return base;
}

std::string_view suffix_of_segment_file(std::string_view name) {
  return name.substr(std::min(digits_of_base, name.size()));
}

std::string staging_of(std::uint64_t rewrite) {
  return fmt::format(".{:016x}{}", rewrite, staged_suffix);
}

bool is_staged(std::string_view name) {
  return name.ends_with(staged_suffix) && base_of_segment_file(lasting_name_of(name));
}

std::string lasting_name_of(std::string_view staged_name) {
  return std::string{staged_name.substr(0, staged_name.size() - staging_of(0).size())};
}

Result<void> remove_segment(const Env& env, const std::string& folder, Offset base,
                            std::string_view staging) {
  for (const std::string_view suffix : segment_suffixes) {
    TRY(await(env, env.disk.remove(segment_path(folder, base, suffix, staging))));
  }
  return {};
}

Result<bool> remove_segments_outside(const Env& env, const std::string& folder, Offset first,
                                     Offset last) {
  bool removed = false;
  const std::vector<DirectoryEntry> entries = TRY(await(env, env.disk.list(folder)));
  for (const DirectoryEntry& entry : entries) {
    const std::optional<Offset> base = base_of_segment_file(entry.name);
    if (!base || (*base >= first && *base <= last)) continue;
    TRY(await(env, env.disk.remove(path_in(folder, entry.name))));
    removed = true;
  }
  if (removed) TRY(await(env, env.disk.sync_directory(folder)));
  return removed;
}

Result<void> remove_all_segments(const Env& env, const std::string& folder) {
  const bool removed = TRY(remove_segments_outside(env, folder, Offset{}, Offset{}));
  // Somebody may have removed them before, and not synced that.
  return removed ? Result<void>{} : await(env, env.disk.sync_directory(folder));
}

}  // namespace reprise
