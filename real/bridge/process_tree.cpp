#include "real/bridge/process_tree.hpp"

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.hpp"

namespace reprise::bridge {
namespace {

constexpr int keepers_line = 3;
constexpr int could_not_run = 127;

// All that exec needs. We have threads, so nothing may be allocated between fork and exec.
class Launch {
 public:
  explicit Launch(const Command& command) : command_(command) {
    for (std::string& word : command_.words) words_.push_back(word.data());
    words_.push_back(nullptr);
    for (std::string& variable : command_.variables) variables_.push_back(variable.data());
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
      if (!is_overridden(*inherited)) variables_.push_back(*inherited);
    }
    variables_.push_back(nullptr);
  }

  [[noreturn]] void become_command() const {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int signal = 1; signal < NSIG; ++signal) ::signal(signal, SIG_DFL);
    const sigset_t none{};
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    // Outside the terminal's foreground group, reading it would stop the command.
    if (::isatty(STDIN_FILENO) != 0) ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
    if (command_.prints_to_stderr) ::dup2(STDERR_FILENO, STDOUT_FILENO);
    ::closefrom(keepers_line);
    ::execvpe(words_.front(), words_.data(), variables_.data());
    ::_exit(could_not_run);
  }

 private:
  bool is_overridden(std::string_view variable) const {
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    return std::ranges::any_of(command_.variables,
                               [&](const std::string& own) { return own.starts_with(name); });
  }

  Command command_;
  std::vector<char*> words_;
  std::vector<char*> variables_;
};

void kill_children() {
  char list[4096];
  const real::Descriptor file{::open("/proc/thread-self/children", O_RDONLY)};
  const ssize_t size = ::read(file.get(), list, sizeof list);
  const char* end = list + std::max<ssize_t>(size, 0);
  for (const char* next = list; next < end; ++next) {
    pid_t child = 0;
    next = std::from_chars(next, end, child).ptr;
    if (child > 0 && next < end) ::kill(child, SIGKILL);  // The last may have been cut short.
  }
}

// Reaps the orphans that have ended. The command is left a zombie, so that its id stays ours.
bool has_ended(pid_t command) {
  while (true) {
    siginfo_t ended{};
    ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == command) return ended.si_pid == command;
    ::waitpid(ended.si_pid, nullptr, 0);
  }
}

// Until the command ends, or the line closes.
void pass_signals_on(pid_t command) {
  sigset_t deaths{};
  ::sigaddset(&deaths, SIGCHLD);
  pollfd watched[] = {{keepers_line, POLLIN, 0},
                      {::signalfd(-1, &deaths, SFD_NONBLOCK), POLLIN, 0}};
  while (!has_ended(command)) {
    ::poll(watched, std::size(watched), -1);
    signalfd_siginfo death{};
    while (::read(watched[1].fd, &death, sizeof death) > 0) continue;
    if (watched[0].revents == 0) continue;
    int signal = 0;
    if (::recv(keepers_line, &signal, sizeof signal, 0) != sizeof signal) return;
    ::kill(-command, signal);
  }
}

[[noreturn]] void keep(const Launch& launch, int line) {
  sigset_t all{};
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::signal(SIGCHLD, SIG_DFL);
  ::setpgid(0, 0);  // So that it outlives a kill of our whole group.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::dup2(line, keepers_line);
  ::closefrom(keepers_line + 1);

  const pid_t command = ::fork();
  if (command < 0) ::_exit(1);
  if (command == 0) launch.become_command();
  ::setpgid(command, command);
  pass_signals_on(command);

  int how = 0;
  ::kill(-command, SIGKILL);
  ::kill(command, SIGKILL);
  ::waitpid(command, &how, 0);
  do {
    kill_children();
  } while (::wait(nullptr) > 0);
  const int status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
  ::send(keepers_line, &status, sizeof status, MSG_NOSIGNAL);
  ::_exit(0);
}

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

}  // namespace

Result<void> check_runnable(const std::string& program) {
  if (program.find('/') != std::string::npos) {
    if (is_program(program)) return {};
    return fail(ErrorCode::invalid_config, "cannot run {}: it is no executable file",
                quote(program));
  }
  const char* path = std::getenv("PATH");
  for (const auto folder :
       std::views::split(std::string_view{path ? path : "/bin:/usr/bin"}, ':')) {
    if (is_program(std::filesystem::path{folder.begin(), folder.end()} / program)) return {};
  }
  return fail(ErrorCode::invalid_config, "cannot run {}: it is not on the PATH", quote(program));
}

ProcessTree::ProcessTree(const Command& command) {
  const Launch launch{command};
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot make a socket"};
  }
  line_ = real::Descriptor{ends[0]};
  const real::Descriptor far_end{ends[1]};
  keeper_ = ::fork();
  if (keeper_ < 0)
    throw std::system_error{errno, std::generic_category(), "cannot start a process"};
  if (keeper_ == 0) keep(launch, far_end.get());
}

ProcessTree::~ProcessTree() {
  ::shutdown(line_.get(), SHUT_WR);
  real::uninterrupted([this] { return ::waitpid(keeper_, nullptr, 0); });
}

void ProcessTree::send(int signal) {
  ::send(line_.get(), &signal, sizeof signal, MSG_NOSIGNAL);
}

std::optional<int> ProcessTree::exit_status() {
  int status = could_not_run;
  const ssize_t size = ::recv(line_.get(), &status, sizeof status, MSG_DONTWAIT | MSG_PEEK);
  return size >= 0 ? std::optional{status} : std::nullopt;
}

}  // namespace reprise::bridge
