// The floors, as far as #include lines show them.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/process/child.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using SourceTree = std::map<std::string, std::string>;  // From a path to its text.
using FolderGraph = std::map<std::string, std::set<std::string>>;

constexpr std::string_view floors_upward[] = {"core", "net", "sim", "real"};

constexpr std::string_view slow_to_compile[] = {"CLI/",          "boost/asio",  "boost/beast",
                                                "boost/context", "boost/fiber", "nlohmann/",
                                                "spdlog/",       "toml++/"};

// Below real/, a header is either one of these, or one of the C++ library's own.
constexpr std::string_view pure_libraries[] = {"boost/",  "fmt/",      "isa-l", "lz4",
                                               "nettle/", "nlohmann/", "re2/",  "reprise/",
                                               "snappy",  "toml++/",   "zlib",  "zstd"};
constexpr std::string_view impure_boost[] = {"boost/asio", "boost/filesystem", "boost/interprocess",
                                             "boost/process", "boost/thread"};
constexpr std::string_view impure_standard[] = {
    "barrier", "condition_variable", "csignal", "cstdio", "ctime",     "filesystem",   "fstream",
    "future",  "iostream",           "latch",   "mutex",  "semaphore", "shared_mutex", "syncstream",
    "thread"};

// The first maps stacks, and the second writes a failed test's report.
constexpr std::string_view may_be_impure[] = {"core/fiber/", "sim/kit/"};

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// One above the top if the path is on no floor.
std::size_t floor_of(std::string_view path) {
  const auto* floor = std::ranges::find(floors_upward, path.substr(0, path.find('/')));
  return static_cast<std::size_t>(floor - std::begin(floors_upward));
}

std::string folder_of(const std::string& path) {
  return path.substr(0, path.find('/', path.find('/') + 1));
}

struct Include {
  std::string header;
  bool is_ours = false;
};

std::vector<Include> includes_in(const std::string& text) {
  std::vector<Include> includes;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
    constexpr std::string_view directive = "#include";
    if (!line.starts_with(directive)) continue;
    const std::size_t start = directive.size() + 1;
    const std::string header = line.substr(start, line.find_first_of("\">", start) - start);
    const bool on_a_floor = floor_of(header) < std::size(floors_upward);
    includes.push_back({header, line[start - 1] == '"' || on_a_floor});
  }
  return includes;
}

bool is_pure(const std::string& header) {
  const bool is_standard = header.find_first_of("./") == std::string::npos;
  if (is_standard) return std::ranges::count(impure_standard, header) == 0;
  return starts_with_any(header, pure_libraries) && !starts_with_any(header, impure_boost);
}

// Empty if the file may include it.
std::string_view objection(const std::string& path, const Include& include) {
  const std::string& header = include.header;
  if (header.ends_with(".inc")) return "";  // Data that the build embeds.
  if (include.is_ours) {
    const bool is_below = floor_of(header) <= floor_of(path) && header.find("..") == header.npos;
    return is_below ? "" : "is not on this floor or one below, named from the root";
  }
  if (path.ends_with(".hpp") && starts_with_any(header, slow_to_compile)) {
    return "is slow to compile, and belongs in a .cpp file";
  }
  const bool must_be_pure = !path.starts_with("real/") && !starts_with_any(path, may_be_impure);
  return must_be_pure && !is_pure(header) ? "reaches the operating system: go through the Env" : "";
}

bool reaches(const FolderGraph& graph, const std::string& from, const std::string& goal,
             std::set<std::string>& seen) {
  if (from == goal) return true;
  if (!seen.insert(from).second || !graph.contains(from)) return false;
  return std::ranges::any_of(graph.at(from),
                             [&](const auto& next) { return reaches(graph, next, goal, seen); });
}

std::vector<std::string> include_violations(const SourceTree& tree) {
  std::vector<std::string> violations;
  FolderGraph graph;
  for (const auto& [path, text] : tree) {
    for (const Include& include : includes_in(text)) {
      std::string_view wrong = objection(path, include);
      const std::string from = folder_of(path);
      const std::string to = folder_of(include.header);
      if (wrong.empty() && include.is_ours && from != to && graph[from].insert(to).second) {
        std::set<std::string> seen;
        if (reaches(graph, to, from, seen)) wrong = "closes a circle of folders";
      }
      if (!wrong.empty()) {
        violations.push_back(fmt::format("{}: {} {}", path, include.header, wrong));
      }
    }
  }
  return violations;
}

SourceTree read_floors() {
  const std::filesystem::path root = REPRISE_SOURCE_DIR;
  SourceTree tree;
  for (const std::string_view floor : floors_upward) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator{root / floor}) {
      const std::filesystem::path& path = entry.path();
      if (path.extension() != ".cpp" && path.extension() != ".hpp") continue;
      tree[path.lexically_relative(root)] = process::read_file(path);
    }
  }
  return tree;
}

std::set<std::string> top_level_folders(const std::string& paths) {
  std::set<std::string> folders;
  std::istringstream lines{paths};
  for (std::string path; std::getline(lines, path);) {
    const std::size_t slash = path.find('/');
    if (slash != std::string::npos && !path.starts_with('.')) folders.insert(path.substr(0, slash));
  }
  return folders;
}

TEST(Includes, FloorsHold) {
  const SourceTree tree = read_floors();
  ASSERT_TRUE(tree.contains("core/env/env.hpp"));
  EXPECT_THAT(include_violations(tree), IsEmpty());
}

// Tracked files only: build trees and data folders are the user's own affair.
TEST(Includes, TopLevelFoldersAreTheSeven) {
  const process::Outcome tracked = process::run({{"git", "ls-files"}, REPRISE_SOURCE_DIR});
  if (tracked.out.empty()) GTEST_SKIP() << "this is no git checkout: " << tracked.err;
  EXPECT_THAT(top_level_folders(tracked.out),
              ElementsAre("core", "docs", "net", "real", "scenarios", "sim", "tests"));
}

TEST(Includes, GuardSeesAStrayFolder) {
  EXPECT_THAT(top_level_folders(".ci/run\nREADME.md\ncore/a/b.cpp\nutil/c.cpp\n"),
              ElementsAre("core", "util"));
}

TEST(Includes, GuardFiresOnAnUpwardInclude) {
  for (const char* line : {"#include \"net/wire/api.hpp\"", "# include <sim/world/world.hpp>",
                           "#include \"core/../real/a.hpp\"", "#include \"tests/a.hpp\""}) {
    EXPECT_THAT(include_violations({{"core/log/log.cpp", line}}),
                ElementsAre(HasSubstr("is not on this floor")));
  }
}

TEST(Includes, GuardFiresOnACircle) {
  EXPECT_THAT(include_violations({{"core/a/a.cpp", "#include \"core/b/b.hpp\""},
                                  {"core/b/b.cpp", "#include \"core/c/c.hpp\""},
                                  {"core/c/c.cpp", "#include \"core/a/a.hpp\""}}),
              ElementsAre("core/c/c.cpp: core/a/a.hpp closes a circle of folders"));
}

TEST(Includes, GuardFiresOnASlowHeaderInAHeader) {
  const std::string line = "#include <boost/asio/io_context.hpp>";
  EXPECT_THAT(include_violations({{"real/a/a.cpp", line}, {"real/a/a.hpp", line}}),
              ElementsAre(HasSubstr("a.hpp: boost/asio/io_context.hpp is slow to compile")));
}

TEST(Includes, GuardFiresOnTheOperatingSystem) {
  for (const char* line :
       {"#include <unistd.h>", "#include <mutex>", "#include <boost/asio.hpp>"}) {
    EXPECT_THAT(include_violations({{"sim/a/a.cpp", line}, {"real/a/a.cpp", line}}),
                ElementsAre(testing::MatchesRegex("sim/.*reaches the operating system.*")));
  }
}

}  // namespace
}  // namespace reprise
