#include "real/runtime/system_tls.hpp"

#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "real/runtime/reminder.hpp"
#include "real/runtime/tls_connection.hpp"

namespace reprise::real {
namespace {

using Secure = std::function<std::shared_ptr<Connection>(std::shared_ptr<Connection>)>;

class TlsListener final : public Listener, public std::enable_shared_from_this<TlsListener> {
 public:
  TlsListener(Loop& loop, std::shared_ptr<Listener> plain, Secure secure)
      : plain_(std::move(plain)), secure_(std::move(secure)), reminder_(loop) {}

  ~TlsListener() override {
    if (promise_) promise_->complete(Error{ErrorCode::network_exception, "the listener is closed"});
  }

  Future<std::shared_ptr<Connection>> accept() override {
    invariant(!promise_, "one accept is under way at a time");
    accepting_ = plain_->accept();
    if (accepting_->ready()) return take_accepted();
    reminder_.call_upon(accepting_->completion(), [weak = weak_from_this()] {
      const auto self = weak.lock();
      if (self) std::exchange(self->promise_, std::nullopt)->complete(self->take_accepted());
    });
    return promise_.emplace().future();
  }

  Address address() const override { return plain_->address(); }

 private:
  Result<std::shared_ptr<Connection>> take_accepted() { return secure_(TRY(accepting_->take())); }

  const std::shared_ptr<Listener> plain_;
  const Secure secure_;
  std::optional<Future<std::shared_ptr<Connection>>> accepting_;
  std::optional<Promise<std::shared_ptr<Connection>>> promise_;
  Reminder reminder_;
};

// What one look at the files has found. Nobody changes it.
struct TlsReading {
  std::optional<TlsFiles> files;
  Result<TlsContext> context;
};
using SharedReading = std::shared_ptr<const TlsReading>;

// Blocks. Returns `last` if nothing has changed.
SharedReading read_again(const TlsSettings& settings, SharedReading last) {
  const Result<TlsFiles> files = read_tls_files(settings);
  if (!files) return std::make_shared<TlsReading>(TlsReading{std::nullopt, files.error()});
  if (last && last->files == *files) return last;
  return std::make_shared<TlsReading>(TlsReading{*files, make_tls_context(settings, *files)});
}

class SystemTls final : public Tls, public std::enable_shared_from_this<SystemTls> {
 public:
  SystemTls(TcpContext& tcp, ThreadPool& workers, TlsSettings settings)
      : tcp_(tcp), workers_(workers), settings_(std::move(settings)) {}

  std::shared_ptr<Listener> serve(std::shared_ptr<Listener> plain, ClientAuth auth) override {
    const auto secure = [self = shared_from_this(), auth](std::shared_ptr<Connection> accepted) {
      return self->secured(std::move(accepted), {.is_server = true, .client_auth = auth});
    };
    return std::make_shared<TlsListener>(tcp_.loop, std::move(plain), secure);
  }

  std::shared_ptr<Connection> call(std::shared_ptr<Connection> plain,
                                   const Address& server) override {
    return secured(std::move(plain),
                   {.server_name = server.host.empty() ? "localhost" : server.host,
                    .verifies_name = settings_.verifies_host_name});
  }

  std::string subject() const override {
    return subject_of(SSL_CTX_get0_certificate(context_.get()));
  }

  void refresh(std::function<void()> done) {
    const auto self = shared_from_this();
    const auto reading = std::make_shared<SharedReading>(last_);
    workers_.submit([self, reading] { *reading = read_again(self->settings_, *reading); },
                    [self, reading, before = last_, done = std::move(done)] {
                      if (*reading != before) self->adopt(*reading);
                      done();
                    });
  }

  const Result<TlsContext>& last_outcome() const { return last_->context; }

 private:
  std::shared_ptr<Connection> secured(std::shared_ptr<Connection> plain, TlsRole role) {
    const auto source = [self = shared_from_this()](std::function<void(const TlsContext&)> use) {
      self->refresh([self, use = std::move(use)] { use(self->context_); });
    };
    return make_tls_connection(tcp_, workers_, std::move(plain), std::move(role), source);
  }

  void adopt(const SharedReading& reading) {
    const SharedReading before = std::exchange(last_, reading);
    if (reading->context) context_ = *reading->context;
    if (!before || before->files == reading->files) return;
    if (reading->context) {
      tcp_.log.info("TLS's files have changed; new connections use them, as {}", quote(subject()));
    } else {
      tcp_.log.error("TLS's files have changed, but {}; the old ones stay in use",
                     reading->context.error().message);
    }
  }

  TcpContext& tcp_;
  ThreadPool& workers_;
  const TlsSettings settings_;
  SharedReading last_;
  TlsContext context_;  // The last that was good.
};

}  // namespace

void load_system_tls(TcpContext& tcp, ThreadPool& workers, const TlsSettings& settings,
                     std::function<void(Result<std::shared_ptr<Tls>>)> done) {
  const auto tls = std::make_shared<SystemTls>(tcp, workers, settings);
  tls->refresh([tls, done = std::move(done)] {
    const Result<TlsContext>& outcome = tls->last_outcome();
    done(outcome ? Result<std::shared_ptr<Tls>>{tls} : outcome.error());
  });
}

}  // namespace reprise::real
