#include "real/cli/sim_workers.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <map>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"

namespace reprise::cli {
namespace {

bool send_whole(int socket, const void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        ::send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

bool receive_whole(int socket, void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::recv(socket, static_cast<char*>(data) + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

std::system_error system_refuses(const std::string& what) {
  return {errno, std::generic_category(), "cannot " + what};
}

// Far more processor time than the run needs, so that it ends only a loop that never waits.
void set_watchdog(const sim::Run& run) {
  const Duration limit = run.scenario.plan.duration + std::chrono::minutes{5};
  const itimerval watchdog{.it_value = {.tv_sec = limit / std::chrono::seconds{1}}};
  ::setitimer(ITIMER_VIRTUAL, &watchdog, nullptr);
}

[[noreturn]] void play_on_request(int socket, const sim::Programme& programme) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (std::size_t index = 0; receive_whole(socket, &index, sizeof index);) {
    const sim::Run run = programme.run_at(index);
    set_watchdog(run);
    const Bytes verdict = encode(programme.judge(programme.play(run)), Encoding{});
    const std::size_t size = verdict.size();
    send_whole(socket, &size, sizeof size);
    send_whole(socket, verdict.data(), size);
  }
  ::_exit(0);
}

class SweepWorker {
 public:
  SweepWorker(pid_t process, int socket) : process_(process), socket_(socket) {}
  SweepWorker(const SweepWorker&) = delete;
  SweepWorker& operator=(const SweepWorker&) = delete;
  ~SweepWorker() {
    if (process_ > 0) {
      ::kill(process_, SIGKILL);
      cause_of_death();
    }
    ::close(socket_);
  }

  int socket() const { return socket_; }

  // Empty if the process has died.
  std::optional<sim::Verdict> receive() const {
    std::size_t size = 0;
    if (!receive_whole(socket_, &size, sizeof size)) return std::nullopt;
    std::string encoded(size, '\0');
    if (!receive_whole(socket_, encoded.data(), size)) return std::nullopt;
    Result<sim::Verdict> verdict = decode<sim::Verdict>(Bytes{std::move(encoded)}, Encoding{});
    if (!verdict) throw std::runtime_error{"a worker's verdict is unreadable"};
    return std::move(*verdict);
  }

  std::string cause_of_death() {
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGVTALRM) return "ran out of processor time";
    return fmt::format("died of a signal: {}", ::strsignal(WTERMSIG(status)));
  }

  std::optional<std::size_t> run_in_hand;

 private:
  pid_t process_;
  int socket_;
};

class Foreman {
 public:
  Foreman(const sim::Programme& programme, std::size_t most_workers)
      : programme_(programme), most_workers_(most_workers) {}

  void run() {
    while (heard_ < programme_.runs) {
      hand_out_runs();
      collect_verdicts();
      while (const auto ready = verdicts_.extract(heard_)) {
        if (!programme_.hear(heard_++, ready.mapped())) return;
      }
    }
  }

 private:
  void hand_out_runs() {
    while (handed_out_ < programme_.runs &&
           handed_out_ - heard_ - verdicts_.size() < most_workers_) {
      SweepWorker& worker = idle_worker();
      worker.run_in_hand = handed_out_;
      send_whole(worker.socket(), &handed_out_, sizeof handed_out_);
      ++handed_out_;
    }
  }

  SweepWorker& idle_worker() {
    for (SweepWorker& worker : workers_) {
      if (!worker.run_in_hand) return worker;
    }
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) throw system_refuses("make a socket");
    std::fflush(nullptr);
    const pid_t process = ::fork();
    if (process < 0) throw system_refuses("start a worker");
    ::close(ends[process == 0 ? 0 : 1]);
    if (process == 0) play_on_request(ends[1], programme_);
    return workers_.emplace_back(process, ends[0]);
  }

  void collect_verdicts() {
    std::vector<pollfd> watched;
    watched.reserve(workers_.size());
    for (const SweepWorker& worker : workers_) watched.push_back({worker.socket(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) {
      throw system_refuses("wait for the workers");
    }
    auto worker = workers_.begin();
    for (const pollfd& one : watched) {
      const bool stays = one.revents == 0 || collect_from(*worker);
      worker = stays ? std::next(worker) : workers_.erase(worker);
    }
  }

  // Returns whether the worker is fit for another run. A failed assertion leaves fibers behind.
  bool collect_from(SweepWorker& worker) {
    if (!worker.run_in_hand) return false;
    const std::size_t index = *worker.run_in_hand;
    worker.run_in_hand.reset();
    std::optional<sim::Verdict> verdict = worker.receive();
    if (!verdict) verdict = explain_death(index, worker.cause_of_death());
    const bool is_fit = !verdict->shows(sim::AnomalyKind::assertion);
    verdicts_[index] = std::move(*verdict);
    return is_fit;
  }

  sim::Verdict explain_death(std::size_t index, const std::string& cause) const {
    const sim::Scenario scenario = programme_.run_at(index).scenario;
    const sim::Anomaly anomaly{sim::AnomalyKind::assertion, 1, "the simulator's process " + cause};
    return programme_.judge(
        {.scenario = scenario.name, .seed = scenario.seed, .findings = {{anomaly}}});
  }

  const sim::Programme& programme_;
  const std::size_t most_workers_;
  std::list<SweepWorker> workers_;
  std::map<std::size_t, sim::Verdict> verdicts_;  // That wait for an earlier one.
  std::size_t handed_out_ = 0;
  std::size_t heard_ = 0;
};

}  // namespace

sim::Player forked_player(std::size_t workers) {
  return [workers](const sim::Programme& programme) { Foreman{programme, workers}.run(); };
}

}  // namespace reprise::cli
