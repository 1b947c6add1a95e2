// Real programs, for the tests that run them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace reprise::process {

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

// Removed, with all that it holds, when this is destroyed.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Command {
  std::vector<std::string> words;
  std::filesystem::path directory = ".";
  std::vector<std::string> variables;  // NAME=VALUE. The test's own KAFKA_* are not passed on.
};

struct Outcome {
  int status = 0;  // As a shell reports it: 128 + N for signal N.
  std::string out;
  std::string err;
};

// Never outlives this object, or the test. Each wait throws if two minutes are not enough.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Throws if the program ends without printing one.
  std::string wait_for_first_line();
  Outcome wait();
  Outcome stop_with(int signal);

  void send(int signal);
  bool has_ended();
  // So far, on "out" or "err".
  std::string printed(const char* stream) const { return read_file(streams_.path() / stream); }

 private:
  ScratchFolder streams_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

inline Outcome run(const Command& command) {
  return Child{command}.wait();
}

}  // namespace reprise::process
