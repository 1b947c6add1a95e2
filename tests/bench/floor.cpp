// The floor: bare loops over loopback connections, with a file for each partition. They parse
// nothing and answer nothing, and the other ends do nothing but keep up.
#include <ctime>
#include <future>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include "core/base/crc32c.hpp"
#include "real/runtime/descriptor.hpp"
#include "tests/bench/producer.hpp"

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

struct Ends {
  Ends() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* general = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const Descriptor listener{succeeding(::socket(AF_INET, SOCK_STREAM, 0))};
    succeeding(::bind(listener.get(), general, size));
    succeeding(::listen(listener.get(), 1));
    succeeding(::getsockname(listener.get(), general, &size));
    client = Descriptor{succeeding(::socket(AF_INET, SOCK_STREAM, 0))};
    succeeding(::connect(client.get(), general, size));
    server = Descriptor{succeeding(::accept(listener.get(), nullptr, nullptr))};
  }

  Descriptor client;
  Descriptor server;
};

class Floor {
 public:
  Floor(const Load& load, std::size_t piece_size, int readers)
      : load_(load),
        piece_size_(piece_size),
        pieces_(static_cast<std::size_t>(load.records * load.record_bytes) / piece_size),
        readers_(static_cast<std::size_t>(readers)) {
    for (int partition = 0; partition < load.partitions; ++partition) {
      files_.emplace_back(succeeding(::open(load.topic.c_str(), O_TMPFILE | O_RDWR, 0600)));
    }
  }

  double write(const Timed& timed) const {
    const Ends writer;
    std::string buffer(piece_size_, '\0');
    const Step take_in = [&](int file, off_t position) {
      expect_all(::recv(writer.server.get(), buffer.data(), piece_size_, MSG_WAITALL), piece_size_);
      buffer.front() = static_cast<char>(crc32c(buffer));
      expect_all(::pwrite(file, buffer.data(), piece_size_, position), piece_size_);
      send_to_readers(file, position);
    };
    return run(timed, take_in, [&] { keep_sending(writer.client); });
  }

  double send(const Timed& timed) const {
    const std::string content(piece_size_, 'x');
    for_each_piece([&](int file, off_t position) {
      expect_all(::pwrite(file, content.data(), piece_size_, position), piece_size_);
    });
    ::sync();
    return run(timed, std::bind_front(&Floor::send_to_readers, this), [] {});
  }

 private:
  using Step = std::function<void(int file, off_t position)>;

  void for_each_piece(const Step& step) const {
    for (std::size_t piece = 0; piece < pieces_; ++piece) {
      const auto position = static_cast<off_t>(piece / files_.size() * piece_size_);
      step(files_[piece % files_.size()].get(), position);
    }
  }

  void send_to_readers(int file, off_t position) const {
    for (const Ends& reader : readers_) {
      off_t from = position;
      expect_all(::sendfile(reader.server.get(), file, &from, piece_size_), piece_size_);
    }
  }

  void keep_sending(const Descriptor& socket) const {
    const std::string piece(piece_size_, 'x');
    const Schedule schedule{Clock::now(), load_.batches_per_second};
    for (std::int64_t sent = 0; std::cmp_less(sent, pieces_); ++sent) {
      if (schedule.batches_per_second > 0) std::this_thread::sleep_until(schedule.due(sent));
      expect_all(::send(socket.get(), piece.data(), piece.size(), 0), piece.size());
    }
  }

  void keep_receiving(const Descriptor& socket) const {
    std::string piece(piece_size_, '\0');
    for (std::size_t left = pieces_; left > 0; --left) {
      expect_all(::recv(socket.get(), piece.data(), piece.size(), MSG_WAITALL), piece.size());
    }
  }

  double run(const Timed& timed, const Step& step, const std::function<void()>& writer) const {
    double cpu_seconds = 0;
    timed([&] {
      std::vector<std::future<void>> clients;
      clients.push_back(std::async(std::launch::async, writer));
      for (const Ends& reader : readers_) {
        clients.push_back(std::async(std::launch::async, [&] { keep_receiving(reader.client); }));
      }
      cpu_seconds = cpu_seconds_of([&] { for_each_piece(step); });
      for (std::future<void>& client : clients) client.get();
    });
    return cpu_seconds;
  }

  const Load& load_;
  std::size_t piece_size_;
  std::size_t pieces_;
  std::vector<Descriptor> files_;
  std::vector<Ends> readers_;
};

std::size_t batch_size_of(const Load& load) {
  return static_cast<std::size_t>(load.record_bytes) * load.records_per_batch;
}

}  // namespace

double write_at_the_floor(const Load& load, const Timed& timed) {
  return Floor{load, batch_size_of(load), load.tailers}.write(timed);
}

// A fetch takes as many whole batches of a partition as fit.
double send_at_the_floor(const Load& load, const Timed& timed) {
  const std::size_t batch_size = batch_size_of(load);
  const std::size_t batches = std::max<std::size_t>(load.fetch_bytes / batch_size, 1);
  return Floor{load, batches * batch_size, 1}.send(timed);
}

}  // namespace reprise::bench
