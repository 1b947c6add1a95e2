// fuzzer --target=NAME CORPUS [libFuzzer's flags]. It first puts the target's seeds in CORPUS.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "tests/fuzz/targets.hpp"

namespace {

using reprise::fuzz::Target;

const Target* chosen = nullptr;

void sow(const std::filesystem::path& corpus) {
  int number = 0;
  for (const std::string& seed : chosen->seeds()) {
    std::ofstream{corpus / fmt::format("seed-{}", ++number), std::ios::binary} << seed;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  constexpr std::string_view flag = "--target=";
  const std::string_view first = *count > 2 ? (*words)[1] : "";
  if (first.starts_with(flag)) chosen = reprise::fuzz::find_target(first.substr(flag.size()));
  if (chosen == nullptr) {
    fmt::print(stderr, "usage: fuzzer --target=NAME FOLDER|FILE, where NAME is one of these:\n");
    for (const Target& target : reprise::fuzz::all_targets()) fmt::print("{}\n", target.name);
    std::exit(2);
  }
  if (std::filesystem::is_directory((*words)[2])) sow((*words)[2]);
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  if (chosen->invent == nullptr || seed % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  const std::string more = chosen->invent(seed).substr(0, room);
  const std::size_t kept = seed % 4 == 1 && size + more.size() <= room ? size : 0;
  std::ranges::copy(more, data + kept);
  return kept + more.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->take({reinterpret_cast<const char*>(data), size});
  return 0;
}
