#include "tests/process/child.hpp"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace reprise::process {
namespace {

bool comes_true(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
  return true;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void redirect(int stream, const std::filesystem::path& path) {
  ::dup2(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), stream);
}

[[noreturn]] void become(Command command, const std::filesystem::path& streams) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  redirect(STDIN_FILENO, streams / "in");
  redirect(STDOUT_FILENO, streams / "out");
  redirect(STDERR_FILENO, streams / "err");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view{*entry}.starts_with("KAFKA_")) command.variables.emplace_back(*entry);
  }
  if (::chdir(command.directory.c_str()) == 0) {
    ::execvpe(command.words.front().c_str(), null_terminated(command.words).data(),
              null_terminated(command.variables).data());
  }
  std::perror(command.words.front().c_str());
  ::_exit(127);
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream{path, std::ios::binary}.rdbuf();
  return content.str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream{path, std::ios::binary} << content;
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "reprise-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error{"cannot make " + name};
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Child::Child(const Command& command) : id_(::fork()) {
  if (id_ < 0) throw std::runtime_error{"cannot fork"};
  if (id_ == 0) become(command, streams_.path());
}

Child::~Child() {
  if (status_) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

std::string Child::wait_for_first_line() {
  const auto has_line = [&] { return printed("out").find('\n') != std::string::npos; };
  comes_true([&] { return has_line() || has_ended(); });
  if (!has_line()) {
    const std::string status = std::to_string(stop_with(SIGKILL).status);
    throw std::runtime_error{"the program printed no line, status " + status + "\n" +
                             printed("err")};
  }
  const std::string out = printed("out");
  return out.substr(0, out.find('\n'));
}

Outcome Child::wait() {
  if (!comes_true([&] { return has_ended(); })) {
    throw std::runtime_error{"the program does not end:\n" + printed("err")};
  }
  return {*status_, printed("out"), printed("err")};
}

Outcome Child::stop_with(int signal) {
  send(signal);
  return wait();
}

void Child::send(int signal) {
  if (!has_ended()) ::kill(id_, signal);
}

bool Child::has_ended() {
  int raw = 0;
  if (!status_ && ::waitpid(id_, &raw, WNOHANG) == id_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_.has_value();
}

}  // namespace reprise::process
