// A segment's files are named by its base offset: 00000000000000000042.log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/env/env.hpp"

namespace reprise {

constexpr std::string_view records_suffix = ".log";
constexpr std::string_view offset_index_suffix = ".index";
constexpr std::string_view time_index_suffix = ".timeindex";
constexpr std::string_view producers_suffix = ".producers";
constexpr std::string_view gaps_suffix = ".gaps";
constexpr std::string_view aborts_suffix = ".aborted";

constexpr std::string_view segment_suffixes[] = {records_suffix,    offset_index_suffix,
                                                 time_index_suffix, producers_suffix,
                                                 gaps_suffix,       aborts_suffix};

std::string segment_file_name(Offset base, std::string_view suffix);
std::string segment_path(std::string_view folder, Offset base, std::string_view suffix,
                         std::string_view staging = {});

// Nothing if the file is not a segment's.
std::optional<Offset> base_of_segment_file(std::string_view name);
std::string_view suffix_of_segment_file(std::string_view name);

// What follows the name of a file that a rewrite has made, until it is swapped in.
std::string staging_of(std::uint64_t rewrite);
bool is_staged(std::string_view name);
std::string lasting_name_of(std::string_view staged_name);

// Not durably.
Result<void> remove_segment(const Env& env, const std::string& folder, Offset base,
                            std::string_view staging = {});

// Durably. The first keeps those whose bases are from `first` to `last`, and says if others were
// there.
Result<bool> remove_segments_outside(const Env& env, const std::string& folder, Offset first,
                                     Offset last);
Result<void> remove_all_segments(const Env& env, const std::string& folder);

}  // namespace reprise
