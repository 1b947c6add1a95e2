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

class Keeper {
 public:
  [[noreturn]] void keep(const Launch& launch, int line) {
    step_aside(line);
    command_ = ::fork();
    if (command_ < 0) ::_exit(1);
    if (command_ == 0) launch.become_command();
    ::setpgid(command_, command_);
    pass_signals_on();

    send(SIGKILL);
    do {
      kill_children();
    } while (reap(0) > 0);
    const int status = status_.value_or(could_not_run);
    ::send(keepers_line, &status, sizeof status, MSG_NOSIGNAL);
    ::_exit(0);
  }

 private:
  static void step_aside(int line) {
    sigset_t all{};
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::signal(SIGCHLD, SIG_DFL);
    ::setpgid(0, 0);  // So that it outlives a kill of our whole group.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::dup2(line, keepers_line);
    ::closefrom(keepers_line + 1);
  }

  // Until the line closes, or the command has ended.
  void pass_signals_on() {
    sigset_t deaths{};
    ::sigaddset(&deaths, SIGCHLD);
    const int obituaries = ::signalfd(-1, &deaths, SFD_NONBLOCK);
    pollfd watched[] = {{keepers_line, POLLIN, 0}, {obituaries, POLLIN, 0}};
    while (!has_ended()) {
      ::poll(watched, std::size(watched), -1);
      signalfd_siginfo death{};
      while (::read(obituaries, &death, sizeof death) > 0) continue;
      if (watched[0].revents == 0) continue;
      int signal = 0;
      if (::recv(keepers_line, &signal, sizeof signal, 0) != sizeof signal) return;
      is_stopping_ = is_stopping_ || signal == SIGTERM;
      send(signal);
    }
  }

  // A wrapper dies of SIGTERM at once, while what it has started may still be finishing its work.
  bool has_ended() {
    pid_t reaped = 0;
    while ((reaped = reap(WNOHANG)) > 0) continue;
    const bool is_any_left = reaped == 0;
    return status_ && !(is_stopping_ && is_any_left);
  }

  pid_t reap(int options) {
    int how = 0;
    const pid_t reaped = ::waitpid(-1, &how, options);
    if (reaped == command_) status_ = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
    return reaped;
  }

  // Once the command is reaped, its id may be somebody else's.
  void send(int signal) const {
    if (!status_) ::kill(-command_, signal);
  }

  pid_t command_ = 0;
  std::optional<int> status_;
  bool is_stopping_ = false;
};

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
  if (keeper_ < 0) {
    throw std::system_error{errno, std::generic_category(), "cannot start a process"};
  }
  if (keeper_ == 0) Keeper{}.keep(launch, far_end.get());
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
