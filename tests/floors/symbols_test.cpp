// The floors, as the linker sees them: core and net call only pure functions, and hold no state.
#include <algorithm>
#include <set>
#include <span>
#include <sstream>

#include <fnmatch.h>
#include <gmock/gmock.h>

#include "tests/process/child.hpp"

namespace reprise {
namespace {

using Names = std::set<std::string>;

// Patterns as in the shell, over demangled names. Add only what gives the same answer in every run.
constexpr const char* pure_functions[] = {
    // Our own, wherever they are defined. The include guard keeps those below.
    "reprise::*",
    // The compiler's support.
    "_GLOBAL_OFFSET_TABLE_",
    "_Unwind_Resume",
    "__asan_*",
    "__ubsan_*",
    "__start_asan_globals",
    "__stop_asan_globals",
    "__cxa_*",
    "__dso_handle",
    "__dynamic_cast",
    "__gxx_personality_v0",
    "__stack_chk_fail",
    "__popcount*",
    "__*ti3",
    "operator new*",
    "operator delete*",
    "typeinfo for *",
    "vtable for *",
    "VTT for *",
    "abort",
    "__assert_fail",
    // Memory and text.
    "bcmp",
    "memchr",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    "strcmp",
    "strlen",
    // Containers, strings and exceptions of the C++ library.
    "std::_Rb_tree_*",
    "std::__detail::_List_node_base::*",
    "std::allocator<*",
    "*std::__cxx11::basic_string<*>::*",
    "std::from_chars(*",
    "std::to_chars(*",
    "std::__throw_*",
    "std::__glibcxx_assert_fail(*",
    "std::terminate()",
    "std::exception::*",
    "std::*_error::*",
    "std::out_of_range::*",
    "std::invalid_argument::*",
    "std::bad_*",
    "std::nothrow",
    "std::uncaught_exceptions()",
    // Whether shared_ptr may count without atomic instructions.
    "__libc_single_threaded",
    // The texts of Boost's error codes, which come with Beast.
    "strerror_r",
    "strncpy",
    "vsnprintf",
    // The numbers of nlohmann's JSON. Nothing in the program leaves the "C" locale.
    "__errno_location",
    "localeconv",
    "snprintf",
    "strtod",
    "strtoll",
    "strtoull",
    // Formatting, checksums and codecs.
    "*fmt::v*::vformat*",
    "*fmt::v*::detail::*",
    "fmt::v*::format_error::*",
    "crc32_iscsi",
    "deflate*",
    "inflate*",
    "LZ4*",
    "ZSTD_*",
    "snappy::*",
    "nettle_*",
    // Patterns of topics. Each has a cache of its own, which changes no answer.
    "re2::RE2::*",
};

// The compiler's and the libraries' bookkeeping, such as Beast's table of header names.
constexpr const char* foreign_variables[] = {
    "DW.ref.*",      "__asan_*",    "___asan_*",
    "__odr_asan*",   "__unnamed_*", ".L*",
    "std::__ioinit", "boost::*",    "guard variable for boost::*",
};

bool matches_any(const std::string& name, std::span<const char* const> patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

struct Symbol {
  std::string name;
  std::string section;
};

// A row of nm is name|value|class|type|size|line|section, and a name may hold bars too.
Symbol parse_symbol(std::string row) {
  const std::string section = row.substr(row.rfind('|') + 1);
  for (int column = 0; column < 6; ++column) row.resize(row.rfind('|'));
  return {row.substr(0, row.find_last_not_of(' ') + 1), section};
}

std::vector<Symbol> symbols_of(const std::string& libraries) {
  process::Command nm{{REPRISE_NM, "--demangle", "--format=sysv"}};
  std::istringstream paths{libraries};
  for (std::string path; std::getline(paths, path, '|');) nm.words.push_back(path);
  const process::Outcome listed = process::run(nm);
  EXPECT_EQ(listed.status, 0) << listed.err;

  std::vector<Symbol> symbols;
  std::istringstream rows{listed.out};
  for (std::string row; std::getline(rows, row);) {
    if (std::ranges::count(row, '|') >= 6) symbols.push_back(parse_symbol(row));
  }
  return symbols;
}

Names impure_calls(const std::vector<Symbol>& symbols) {
  Names calls;
  for (const auto& [name, section] : symbols) {
    if (section == "*UND*" && !matches_any(name, pure_functions)) calls.insert(name);
  }
  for (const auto& [name, section] : symbols) {
    if (section != "*UND*") calls.erase(name);
  }
  return calls;
}

// Constants that hold addresses lie in .data.rel.ro, which only the loader writes.
Names writable_globals(const std::vector<Symbol>& symbols) {
  constexpr const char* writable[] = {".data*", ".bss*", ".tdata*", ".tbss*", "[*]COM[*]"};
  Names globals;
  for (const auto& [name, section] : symbols) {
    if (!matches_any(section, writable) || section.starts_with(".data.rel.ro")) continue;
    if (!matches_any(name, foreign_variables)) globals.insert(name);
  }
  return globals;
}

TEST(Symbols, CoreAndNetArePureAndStateless) {
  const std::vector<Symbol> symbols = symbols_of(REPRISE_PURE_LIBRARIES);
  ASSERT_GT(std::ranges::count(symbols, "crc32_iscsi", &Symbol::name), 0);
  for (const std::string& name : impure_calls(symbols)) ADD_FAILURE() << "not allowed: " << name;
  for (const std::string& name : writable_globals(symbols)) ADD_FAILURE() << "writable: " << name;
}

TEST(Symbols, GuardFiresOnClocksLocksAndSystemCalls) {
  using testing::Contains;
  const Names calls = impure_calls(symbols_of(REPRISE_OFFENDER));
  EXPECT_THAT(calls, Contains("getpid"));
  EXPECT_THAT(calls, Contains("pthread_mutex_lock"));
  EXPECT_THAT(calls, Contains(testing::EndsWith("steady_clock::now()")));
}

TEST(Symbols, GuardFiresOnEveryKindOfGlobal) {
  using testing::EndsWith;
  EXPECT_THAT(writable_globals(symbols_of(REPRISE_OFFENDER)),
              testing::ElementsAre(EndsWith("global_count"), EndsWith("local_count"),
                                   EndsWith("thread_count")));
}

}  // namespace
}  // namespace reprise
