// The floor: bare loops over a loopback connection, with a file for each partition. They parse
// nothing and answer nothing, and the other end of the connection does nothing but keep up.
#include <ctime>
#include <future>
#include <system_error>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include "core/base/crc32c.hpp"
#include "real/runtime/descriptor.hpp"
#include "tests/bench/client.hpp"

namespace reprise::bench {
namespace {

using real::Descriptor;

auto succeeding(auto outcome) {
  if (outcome < 0) throw std::system_error(errno, std::generic_category(), "the floor");
  return outcome;
}

void expect_all(ssize_t done, std::size_t size) {
  expect_count("bytes", succeeding(done), static_cast<std::int64_t>(size));
}

double cpu_seconds_of(const std::function<void()>& work) {
  const auto now = [] {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  const double before = now();
  work();
  return now() - before;
}

class Floor {
 public:
  Floor(const Load& load, std::size_t piece_size)
      : piece_size_(piece_size),
        pieces_(static_cast<std::size_t>(load.records * load.record_bytes) / piece_size) {
    for (int partition = 0; partition < load.partitions; ++partition) {
      files_.emplace_back(succeeding(::open(load.topic.c_str(), O_TMPFILE | O_RDWR, 0600)));
    }
    connect();
  }

  double write(const Timed& timed) const {
    std::string buffer(piece_size_, '\0');
    const auto client_step = [this](std::string& piece) {
      expect_all(::send(client_.get(), piece.data(), piece.size(), 0), piece.size());
    };
    return run(timed, client_step, [&](int file, off_t position) {
      expect_all(::recv(server_.get(), buffer.data(), piece_size_, MSG_WAITALL), piece_size_);
      buffer.front() = static_cast<char>(crc32c(buffer));
      expect_all(::pwrite(file, buffer.data(), piece_size_, position), piece_size_);
    });
  }

  double send(const Timed& timed) const {
    const std::string content(piece_size_, 'x');
    for_each_piece([&](int file, off_t position) {
      expect_all(::pwrite(file, content.data(), piece_size_, position), piece_size_);
    });
    ::sync();
    const auto client_step = [this](std::string& piece) {
      expect_all(::recv(client_.get(), piece.data(), piece.size(), MSG_WAITALL), piece.size());
    };
    return run(timed, client_step, [&](int file, off_t position) {
      expect_all(::sendfile(server_.get(), file, &position, piece_size_), piece_size_);
    });
  }

 private:
  using Step = std::function<void(int file, off_t position)>;

  void connect() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* general = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const Descriptor listener{succeeding(::socket(AF_INET, SOCK_STREAM, 0))};
    succeeding(::bind(listener.get(), general, size));
    succeeding(::listen(listener.get(), 1));
    succeeding(::getsockname(listener.get(), general, &size));
    client_ = Descriptor{succeeding(::socket(AF_INET, SOCK_STREAM, 0))};
    succeeding(::connect(client_.get(), general, size));
    server_ = Descriptor{succeeding(::accept(listener.get(), nullptr, nullptr))};
  }

  void for_each_piece(const Step& step) const {
    for (std::size_t piece = 0; piece < pieces_; ++piece) {
      const auto position = static_cast<off_t>(piece / files_.size() * piece_size_);
      step(files_[piece % files_.size()].get(), position);
    }
  }

  double run(const Timed& timed, const std::function<void(std::string&)>& client_step,
             const Step& server_step) const {
    double cpu_seconds = 0;
    timed([&] {
      std::future<void> client = std::async(std::launch::async, [&] {
        std::string piece(piece_size_, 'x');
        for (std::size_t left = pieces_; left > 0; --left) client_step(piece);
      });
      cpu_seconds = cpu_seconds_of([&] { for_each_piece(server_step); });
      client.get();
    });
    return cpu_seconds;
  }

  std::size_t piece_size_;
  std::size_t pieces_;
  std::vector<Descriptor> files_;
  Descriptor client_;
  Descriptor server_;
};

std::size_t batch_size_of(const Load& load) {
  return static_cast<std::size_t>(load.record_bytes) * load.records_per_batch;
}

}  // namespace

double write_at_the_floor(const Load& load, const Timed& timed) {
  return Floor{load, batch_size_of(load)}.write(timed);
}

// A fetch takes as many whole batches of a partition as fit.
double send_at_the_floor(const Load& load, const Timed& timed) {
  const std::size_t batch_size = batch_size_of(load);
  const std::size_t batches = std::max<std::size_t>(load.fetch_bytes / batch_size, 1);
  return Floor{load, batches * batch_size}.send(timed);
}

}  // namespace reprise::bench
