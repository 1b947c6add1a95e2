#include "real/cli/sim_workers.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace reprise::cli {
namespace {

struct VerdictHeader {
  std::uint32_t passed = 0;
  std::uint32_t spoils_worker = 0;
  std::uint64_t report_size = 0;
};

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

Error system_refuses(std::string_view what) {
  return fail(ErrorCode::unknown_server_error, "cannot {}: {}", what, std::strerror(errno));
}

[[noreturn]] void serve_jobs(int socket, const Sweep& sweep) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (SimJob job; receive_whole(socket, &job, sizeof job);) {
    const itimerval watchdog{.it_value = {.tv_sec = sweep.cpu_limit.count()}};
    ::setitimer(ITIMER_VIRTUAL, &watchdog, nullptr);
    const SimVerdict verdict = sweep.play(job);
    const VerdictHeader header{verdict.passed, verdict.spoils_worker, verdict.report.size()};
    send_whole(socket, &header, sizeof header);
    send_whole(socket, verdict.report.data(), verdict.report.size());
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
  std::optional<SimVerdict> receive() const {
    VerdictHeader header;
    if (!receive_whole(socket_, &header, sizeof header)) return std::nullopt;
    std::string report(header.report_size, '\0');
    if (!receive_whole(socket_, report.data(), report.size())) return std::nullopt;
    return SimVerdict{header.passed != 0, header.spoils_worker != 0, std::move(report)};
  }

  std::string cause_of_death() {
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGVTALRM) return "ran out of processor time";
    return fmt::format("died of a signal: {}", ::strsignal(WTERMSIG(status)));
  }

  // The job that it has in hand, and that job's place in the sweep.
  SimJob job;
  std::optional<std::uint64_t> place;

 private:
  pid_t process_;
  int socket_;
};

class Foreman {
 public:
  explicit Foreman(const Sweep& sweep) : sweep_(sweep) {}

  Result<void> run() {
    while (true) {
      TRY(hand_out_jobs());
      if (published_ == handed_out_) return {};
      TRY(collect_verdicts());
      while (const auto ready = verdicts_.extract(published_)) {
        sweep_.publish(ready.mapped());
        ++published_;
      }
    }
  }

 private:
  Result<void> hand_out_jobs() {
    while (handed_out_ - published_ - verdicts_.size() < sweep_.workers) {
      const std::optional<SimJob> job = sweep_.next_job();
      if (!job) break;
      SweepWorker& worker = *TRY(idle_worker());
      worker.job = *job;
      worker.place = handed_out_++;
      send_whole(worker.socket(), &worker.job, sizeof worker.job);
    }
    return {};
  }

  Result<SweepWorker*> idle_worker() {
    for (SweepWorker& worker : workers_) {
      if (!worker.place) return &worker;
    }
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return system_refuses("make a socket");
    std::fflush(nullptr);
    const pid_t process = ::fork();
    if (process < 0) return system_refuses("start a worker");
    ::close(ends[process == 0 ? 0 : 1]);
    if (process == 0) serve_jobs(ends[1], sweep_);
    return &workers_.emplace_back(process, ends[0]);
  }

  Result<void> collect_verdicts() {
    std::vector<pollfd> watched;
    watched.reserve(workers_.size());
    for (const SweepWorker& worker : workers_) watched.push_back({worker.socket(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) {
      return system_refuses("wait for the workers");
    }
    auto worker = workers_.begin();
    for (const pollfd& one : watched) {
      const bool stays = one.revents == 0 || collect_from(*worker);
      worker = stays ? std::next(worker) : workers_.erase(worker);
    }
    return {};
  }

  // Returns whether the worker is fit for another job.
  bool collect_from(SweepWorker& worker) {
    if (!worker.place) return false;
    std::optional<SimVerdict> verdict = worker.receive();
    const bool is_fit = verdict && !verdict->spoils_worker;
    if (!verdict) verdict = sweep_.explain_death(worker.job, worker.cause_of_death());
    verdicts_[*std::exchange(worker.place, std::nullopt)] = std::move(*verdict);
    return is_fit;
  }

  const Sweep& sweep_;
  std::list<SweepWorker> workers_;
  std::map<std::uint64_t, SimVerdict> verdicts_;  // That wait for an earlier one.
  std::uint64_t handed_out_ = 0;
  std::uint64_t published_ = 0;
};

}  // namespace

Result<void> run_sweep(const Sweep& sweep) {
  return Foreman{sweep}.run();
}

}  // namespace reprise::cli
