#include <filesystem>

#include <fmt/core.h>

#include "real/cli/exit_status.hpp"
#include "real/cli/output_files.hpp"
#include "real/cli/setting_sources.hpp"
#include "real/cli/sim_commands.hpp"
#include "real/cli/sim_flags.hpp"
#include "real/cli/sim_workers.hpp"
#include "real/commands/progress_line.hpp"
#include "sim/inquiry/answer_report.hpp"

namespace reprise::cli {
namespace {

Result<sim::Question> read_question(const SimCheckOptions& options) {
  sim::Question question{.has_kafkas_defaults = options.kafka};
  if (options.client == "librdkafka") {
    question.client = sim::ClientLibrary::librdkafka;
  } else if (options.client != "java") {
    return bad_flag("--client", options.client, "java or librdkafka");
  }
  if (options.broker) question.broker = TRY(settings_from_file(*options.broker));
  if (options.topic) question.topic = TRY(settings_from_file(*options.topic));
  if (options.producer) question.producer = TRY(settings_from_file(*options.producer));
  if (options.consumer) question.consumer = TRY(settings_from_file(*options.consumer));
  return question;
}

Result<sim::InquiryOptions> read_inquiry_options(const SimCheckOptions& options) {
  sim::InquiryOptions inquiry{.player = forked_player(TRY(read_jobs(options.jobs)))};
  if (!options.runs) return inquiry;
  inquiry.runs_a_class = parse_integer(*options.runs).value_or(0);
  if (inquiry.runs_a_class >= 1 && inquiry.runs_a_class <= 1'000'000) return inquiry;
  return bad_flag("--runs", *options.runs, "a whole number from 1 to 1000000");
}

// Every error is one of the input, and comes before any run.
Result<sim::Answer> find_answer(const SimCheckOptions& options, const std::string& folder) {
  const sim::Question question = TRY(read_question(options));
  sim::InquiryOptions inquiry = TRY(read_inquiry_options(options));
  TRY(sim::model_of(question));
  TRY(make_output_folder(folder));
  const ProgressLine progress;
  inquiry.on_progress = [&](double done, std::string_view doing) { progress.show(done, doing); };
  return sim::inquire(question, inquiry);
}

Result<void> save_counterexamples(const sim::Answer& answer, const std::filesystem::path& folder) {
  for (const sim::ClassAnswer& row : answer.classes) {
    for (const sim::Counterexample& one : row.found) {
      TRY(write_output(folder / sim::file_name_of(row, one), one.written.file));
    }
  }
  return {};
}

// No setting keeps a consumer from being given a record again, so that alone fails no check.
bool has_avoidable_harm(const sim::ClassAnswer& row) {
  return std::ranges::any_of(
      row.found, [](const sim::Counterexample& one) { return one.harm != sim::Harm::reprocessed; });
}

}  // namespace

int sim_check(const SimCheckOptions& options) {
  const std::filesystem::path folder = options.out.value_or("reprise-check");
  const Result<sim::Answer> answer = find_answer(options, folder);
  if (!answer) return give_up(exit_bad_input, answer.error().message);

  const auto replay_of = [&](const std::string& file) {
    return "reprise sim run " + shell_word(folder / file);
  };
  const auto tell = options.json ? sim::answer_as_json : sim::answer_as_text;
  fmt::print("{}", tell(*answer, replay_of));
  const Result<void> saved = save_counterexamples(*answer, folder);
  if (!saved) return give_up(exit_failed, saved.error().message);
  return std::ranges::any_of(answer->classes, has_avoidable_harm) ? exit_failed : exit_fine;
}

}  // namespace reprise::cli
