#include "real/runtime/tls_connection.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "core/env/disk.hpp"
#include "real/runtime/inbox.hpp"
#include "real/runtime/reminder.hpp"

namespace reprise::real {
namespace {

// How much is encrypted or decrypted ahead of the socket: what stays in the processor's cache; or,
// where workers do it, what makes the hops few.
constexpr std::size_t inline_window = 256 * 1024;
constexpr std::size_t workers_window = 1024 * 1024;
// Decrypting a byte costs as much as copying this many, or more.
constexpr std::size_t cipher_cost = 4;

// Returns how much of the space it has filled.
Result<std::size_t> decrypt_all(TlsEngine& engine, std::span<char> space) {
  std::size_t filled = 0;
  while (filled < space.size()) {
    const Result<std::size_t> count = engine.read(space.subspan(filled));
    // What came before an error counts, and the next read meets the error again.
    if (!count && filled == 0) return count;
    if (!count || *count == 0) break;
    filled += *count;
  }
  return filled;
}

// Each private step returns whether it is done. If not, it has arranged for go_on() to be called.
class TlsConnection final : public Connection, public std::enable_shared_from_this<TlsConnection> {
 public:
  TlsConnection(TcpContext& tcp, ThreadPool& workers, std::shared_ptr<Connection> plain,
                TlsRole role, TlsContextSource source)
      : workers_(workers),
        pools_(tcp.pools),
        window_(pools_.transfers.has_threads() ? workers_window : inline_window),
        plain_(std::move(plain)),
        role_(std::move(role)),
        source_(std::move(source)),
        inbox_(tcp.buffers),
        reading_(tcp.loop),
        writing_(tcp.loop),
        loading_(tcp.loop) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out.
  ~TlsConnection() override { shut(); }

  Future<std::string> peer_subject() override {
    invariant(!receiving_ && !identifying_, "one receive is under way at a time");
    Future<std::string> subject = identifying_.emplace().future();
    go_on();
    return subject;
  }

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most) override {
    invariant(!receiving_ && !identifying_, "one receive is under way at a time");
    invariant(0 < at_least && at_least <= at_most, "a receive asks for something");
    at_least_ = at_least;
    at_most_ = at_most;
    if (TRY(fill_inbox())) return Result<Bytes>{inbox_.take(at_most)};
    return receiving_.emplace().future();
  }

  Future<void> send(std::vector<Chunk> chunks) override {
    invariant(!sending_, "one send is under way at a time");
    unsent_.assign(std::make_move_iterator(chunks.begin()), std::make_move_iterator(chunks.end()));
    if (TRY(send_unsent())) return Result<void>{};
    return sending_.emplace().future();
  }

  void close() override { shut(); }
  Address peer() const override { return plain_->peer(); }

 private:
  // An operation of the socket or of a file.
  template <class T>
  struct Pending {
    explicit Pending(Loop& loop) : reminder(loop) {}

    Result<T> take() { return std::exchange(future, std::nullopt)->take(); }

    std::optional<Future<T>> future;
    Reminder reminder;
  };

  template <class T>
  bool is_ready(Pending<T>& pending) {
    if (pending.future->ready()) return true;
    pending.reminder.call_upon(pending.future->completion(), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->go_on();
    });
    return false;
  }

  template <class T>
  static void settle(std::optional<Promise<T>>& operation, const Result<bool>& done, auto value) {
    if (done && !*done) return;
    std::exchange(operation, std::nullopt)->complete(done ? Result<T>{value()} : done.error());
  }

  void go_on() {
    if (identifying_) settle(identifying_, shake_hands(), [&] { return engine_->peer_subject(); });
    if (receiving_) settle(receiving_, fill_inbox(), [&] { return inbox_.take(at_most_); });
    if (sending_) settle(sending_, send_unsent(), [] { return Result<void>{}; });
  }

  Result<bool> shake_hands() {
    if (end_) return *end_;
    if (is_away_) return false;
    if (is_secure_) return true;
    if (!engine_) return fetch_context();
    // What the engine has to say goes out even if that is a refusal.
    const Result<bool> flushed = flush();
    if (flushed && !*flushed) return false;
    if (!progress_) return explained(progress_.error());
    TRY(flushed);
    is_secure_ = *progress_;
    if (is_secure_) return true;
    const Result<bool> fed = feed(1, inline_window);
    if (!fed && !role_.is_server) {
      return fail(fed.code(), "{}, amid TLS's handshake: does that listener have TLS?",
                  fed.error().message);
    }
    if (TRY(fed)) take_handshake_step();
    return false;
  }

  bool fetch_context() {
    is_away_ = true;
    source_([weak = weak_from_this()](const TlsContext& context) {
      const auto self = weak.lock();
      if (!self || self->end_) return;
      self->engine_ = std::make_shared<TlsEngine>(context, self->role_);
      self->take_handshake_step();
    });
    return false;
  }

  void take_handshake_step() {
    lend_engine(
        workers_, [](TlsEngine& engine) { return engine.shake_hands(); },
        [this](const Result<bool>& progress) { progress_ = progress; });
  }

  // Until the worker is done, both directions stand still. `done` is left out after the end.
  void lend_engine(ThreadPool& pool, const auto& work, const auto& done) {
    is_away_ = true;
    const auto outcome = std::make_shared<std::optional<decltype(work(*engine_))>>();
    pool.submit([work, outcome, engine = engine_] { *outcome = work(*engine); },
                [done, outcome, weak = weak_from_this()] {
                  const auto self = weak.lock();
                  if (!self || self->end_) return;
                  self->is_away_ = false;
                  done(**outcome);
                  self->go_on();
                });
  }

  Result<bool> feed(std::size_t at_least, std::size_t at_most) {
    if (!reading_.future) reading_.future = plain_->receive(at_least, at_most);
    if (!is_ready(reading_)) return false;
    engine_->feed(TRY(reading_.take()));
    return true;
  }

  Result<bool> flush() {
    while (writing_.future || engine_->output_size() > 0) {
      if (!writing_.future) {
        Result<std::string> sealed = engine_->take_output();
        if (!sealed) return explained(sealed.error());
        writing_.future = plain_->send({Bytes{std::move(*sealed)}});
      }
      if (!is_ready(writing_)) return false;
      TRY(writing_.take());
    }
    return true;
  }

  Result<bool> fill_inbox() {
    if (!TRY(shake_hands())) return false;
    bool has_more = true;
    while (has_more && inbox_.size() < at_least_) {
      if (pools_.is_large_transfer(cipher_cost * engine_->input_size())) return decrypt_on_worker();
      const Result<std::size_t> count = engine_->read(inbox_.space(at_least_));
      if (!count) return explained(count.error());
      inbox_.received(*count);
      if (*count == 0) has_more = TRY(feed_for(at_least_ - inbox_.size()));
    }
    if (!engine_->has_input()) inbox_.settle();
    return has_more;
  }

  // Sealed bytes are never fewer than plain ones. Some clients seal every record of a batch apart,
  // and asking for all that is sure to come spares us waking for each.
  Result<bool> feed_for(std::size_t missing) {
    const std::size_t sure = missing - std::min(missing - 1, engine_->partial_size());
    return feed(std::min(sure, window_), window_);
  }

  // Returns that it is not done.
  bool decrypt_on_worker() {
    const std::span<char> space = inbox_.space(at_least_);
    lend_engine(
        pools_.transfers,
        [space, kept = inbox_.buffer()](TlsEngine& engine) { return decrypt_all(engine, space); },
        [this](const Result<std::size_t>& count) {
          count ? inbox_.received(*count) : abandon(explained(count.error()));
        });
    return false;
  }

  Result<bool> send_unsent() {
    if (!TRY(shake_hands())) return false;
    while (TRY(flush())) {
      if (unsent_.empty()) return true;
      const Result<bool> sealed = seal_a_window();
      if (sealed && *sealed) continue;
      // The stream has a hole now.
      if (!sealed) abandon(sealed.error());
      return sealed;
    }
    return false;
  }

  Result<bool> seal_a_window() {
    while (!unsent_.empty() && engine_->output_size() < window_ / 2) {
      if (size_of(unsent_.front()) == 0) {
        unsent_.pop_front();
        continue;
      }
      const std::optional<Bytes> piece = TRY(take_piece(unsent_.front()));
      if (!piece) return false;
      if (pools_.is_large_transfer(piece->size())) return encrypt_on_worker(*piece);
      const Result<void> written = engine_->write(piece->view());
      if (!written) return explained(written.error());
    }
    return true;
  }

  // Returns that it is not done.
  bool encrypt_on_worker(const Bytes& piece) {
    lend_engine(
        pools_.transfers, [piece](TlsEngine& engine) { return engine.write(piece.view()); },
        [this](const Result<void>& written) {
          if (!written) abandon(explained(written.error()));
        });
    return false;
  }

  // Off the front of the chunk. Nothing while a worker reads it.
  Result<std::optional<Bytes>> take_piece(Chunk& chunk) {
    const std::size_t size = std::min(size_of(chunk), window_);
    if (auto* bytes = std::get_if<Bytes>(&chunk)) {
      return std::exchange(*bytes, bytes->from(size)).slice(0, size);
    }
    auto& range = std::get<FileRange>(chunk);
    if (!loading_.future) loading_.future = range.file->read(range.position, size);
    if (!is_ready(loading_)) return std::nullopt;
    Result<Bytes> piece = loading_.take();
    if (!piece || piece->size() < size) {
      return fail(ErrorCode::network_exception, "cannot send to {}: {}", to_string(peer()),
                  piece ? "a range reaches past the end of its file" : piece.error().message);
    }
    range.position += size;
    range.size -= size;
    return std::move(*piece);
  }

  Error explained(const Error& cause) const {
    return fail(cause.code, "TLS with {} has ended: {}", to_string(peer()), cause.message);
  }

  void shut() {
    if (end_) return;
    if (is_secure_ && !is_away_ && !sending_ && !writing_.future) {
      engine_->say_goodbye();
      if (auto last = engine_->take_output()) (void)plain_->send({Bytes{std::move(*last)}});
    }
    abandon(explained({ErrorCode::network_exception, "the connection is closed"}));
    go_on();
  }

  // A receive that waits is woken by the socket's closing.
  void abandon(Error reason) {
    end_ = std::move(reason);
    plain_->close();
    unsent_.clear();
    inbox_.clear();
  }

  ThreadPool& workers_;
  ThreadPools& pools_;
  const std::size_t window_;
  const std::shared_ptr<Connection> plain_;
  const TlsRole role_;
  const TlsContextSource source_;

  std::shared_ptr<TlsEngine> engine_;
  bool is_away_ = false;           // The engine is being made, or a worker has it.
  Result<bool> progress_ = false;  // Of the handshake, after its last step.
  bool is_secure_ = false;
  std::optional<Error> end_;

  Inbox inbox_;
  std::size_t at_least_ = 0;
  std::size_t at_most_ = 0;
  std::deque<Chunk> unsent_;
  std::optional<Promise<std::string>> identifying_;
  std::optional<Promise<Bytes>> receiving_;
  std::optional<Promise<void>> sending_;

  Pending<Bytes> reading_;
  Pending<void> writing_;
  Pending<Bytes> loading_;
};

}  // namespace

std::shared_ptr<Connection> make_tls_connection(TcpContext& tcp, ThreadPool& workers,
                                                std::shared_ptr<Connection> plain, TlsRole role,
                                                TlsContextSource source) {
  return std::make_shared<TlsConnection>(tcp, workers, std::move(plain), std::move(role),
                                         std::move(source));
}

}  // namespace reprise::real
