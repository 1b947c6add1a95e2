// `reprise log verify`

#include "core/base/settings.hpp"
#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "core/log/folder_identity.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/log_audit.hpp"
#include "real/commands/log_files.hpp"
#include "real/commands/output.hpp"
#include "real/commands/progress_line.hpp"
#include "real/runtime/runtime.hpp"

namespace reprise::cli {
namespace {

class FolderCheck {
 public:
  FolderCheck(const Env& env, std::filesystem::path folder)
      : env_(env), folder_(std::move(folder)) {
    common_.is_ours =
        exists(folder_ / FolderIdentity::file_name) || exists(folder_ / Checkpoint::file_name);
  }

  Result<void> run(const Output& output) {
    if (!common_.is_ours && !exists(folder_ / "meta.properties")) {
      return bad_usage("{} is no data folder; name the one in log.dirs", quote(folder_.native()));
    }
    const auto lock = await(env_, env_.disk.lock(folder_));
    if (!lock) return fail(lock.code(), "{}; stop its broker first", lock.error().message);
    if (common_.is_ours) {
      note(check_sealed_file(folder_ / FolderIdentity::file_name));
      const Result<void> claimed = read_claims();
      const bool is_damage =
          claimed.code() == ErrorCode::corrupt_message || !exists(folder_ / Checkpoint::file_name);
      if (!is_damage) TRY(claimed);
      note(claimed);
    }
    check_logs();
    output.findings({{{"sound", damage_.rows.empty()}, {"records", records_}},
                     {{"logs", logs_}, {"damage", damage_}}});
    if (damage_.rows.empty()) return {};
    return fail(ErrorCode::corrupt_message, "{} is damaged in {}", folder_.native(),
                count_of(std::ssize(damage_.rows), "place"));
  }

 private:
  void note(const Result<void>& outcome) {
    if (!outcome) damage_.add({outcome.error().message});
  }

  Result<void> read_claims() {
    const std::filesystem::path path = folder_ / Checkpoint::file_name;
    const Bytes sealed = TRY(content_of(path));
    const Result<Checkpoint> checkpoint = unseal<Checkpoint>(sealed);
    if (!checkpoint) {
      return fail(checkpoint.code(), "{} {}", path.native(), checkpoint.error().message);
    }
    common_.has_checkpoint = true;
    std::map<LogId, LogClaims*> by_id;
    for (const SavedLog& saved : checkpoint->logs) {
      LogClaims& claims = claims_[to_string(TopicPartition{saved.name, saved.partition})] = common_;
      claims.saved = saved;
      by_id[saved.id] = &claims;
    }
    Journal journal{env_, folder_, 0};
    for (JournalEntry& entry : TRY(journal.recover(checkpoint->journal_generation))) {
      const auto found = by_id.find(entry.log);
      if (found != by_id.end()) found->second->journal.push_back(std::move(entry));
    }
    return {};
  }

  void check_logs() {
    for (const auto& entry : std::filesystem::directory_iterator{folder_}) {
      const std::string name = entry.path().filename();
      // Not lost+found, nor a folder that is half made or half removed.
      const bool names_a_partition = parse_integer(name.substr(name.rfind('-') + 1)).has_value();
      if (entry.is_directory() && names_a_partition) claims_.emplace(name, common_);
    }
    const ProgressLine line;
    for (const auto& [name, claims] : claims_) {
      line.show(static_cast<double>(logs_.rows.size()) / static_cast<double>(claims_.size()),
                printable(name));
      check_log(name, claims);
    }
  }

  void check_log(const std::string& name, const LogClaims& claims) {
    const std::filesystem::path path = folder_ / name;
    const Error missing = fail(ErrorCode::corrupt_message, "{} is missing", path.native());
    const LogAudit audit =
        is_directory(path) ? audit_log(path, claims) : LogAudit{.damage = missing};
    if (audit.damage) note(*audit.damage);
    const char* undamaged = audit.torn_tail ? "torn-tail" : "sound";
    logs_.add({name, audit.records, audit.end, audit.damage ? "damaged" : undamaged});
    records_ += audit.records;
  }

  const Env& env_;
  const std::filesystem::path folder_;
  LogClaims common_;
  std::map<std::string, LogClaims> claims_;  // By the name of the log's folder.
  Table logs_{{"log", "records", "end", "state"}};
  Table damage_{{"damage"}};
  std::int64_t records_ = 0;
};

Result<void> log_verify(const Arguments& arguments) {
  Result<void> outcome;
  real::Runtime{{.log_level = Level::warning, .is_embedded = true}}.run([&](const Env& env) {
    outcome = FolderCheck{env, arguments.text("dir")}.run(Output{arguments.has("--json")});
  });
  return outcome;
}

}  // namespace

Command log_verify_command() {
  return {"verify",
          "Read a stopped broker's data folder whole, and fail if it is damaged",
          "reprise log verify data",
          {{"dir", "DIR", "The data folder", Occurs::once}, json_option()},
          log_verify};
}

}  // namespace reprise::cli
