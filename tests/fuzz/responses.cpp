// Our clients work with a node whose responses are edited on the way. They may fail, or wait for
// ever, but they must not break.
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/producer.hpp"
#include "net/wire/frame_reader.hpp"
#include "tests/fuzz/edits.hpp"
#include "tests/fuzz/furnished.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

using namespace std::chrono_literals;

const Address meddler_address{"meddler", 9092};

// Stands between the clients and the node, and numbers the responses as they pass.
class Meddler {
 public:
  Meddler(const Env& env, std::vector<Edit> edits) : env_(env), edits_(std::move(edits)) {}

  void run() {
    const auto listener = await(env_, env_.network.listen(meddler_address)).value();
    Scope relays{env_};
    while (true) {
      const auto client = await(env_, listener->accept()).value();
      const auto node = await(env_, env_.network.connect(Stage::kafka)).value();
      relays.spawn([this, client, node] { relay(*client, *node, false); });
      relays.spawn([this, client, node] { relay(*node, *client, true); });
    }
  }

 private:
  void relay(Connection& from, Connection& to, bool edits) {
    wire::FrameReader frames{from, 1 << 20};
    while (const Result<Bytes> frame = frames.receive(env_, Instant::max())) {
      const std::string content = edits ? edited(*frame) : std::string{frame->view()};
      std::string size;
      append_big_endian(size, static_cast<std::int32_t>(content.size()));
      if (!await(env_, to.send({Bytes{size + content}}))) break;
    }
    from.close();
    to.close();
  }

  std::string edited(const Bytes& response) {
    std::string content{response.view()};
    for (const Edit& edit : edits_) {
      if (edit.part == responses_) edit.apply(content);
    }
    ++responses_;
    return content;
  }

  const Env& env_;
  const std::vector<Edit> edits_;
  std::size_t responses_ = 0;
};

SettingValues through_the_meddler(SettingValues config) {
  config.emplace("bootstrap.servers", to_string(meddler_address));
  return config;
}

Result<void> copy_a_record(const Env& env, const std::string& protocol) {
  const SettingValues reading{{"group.id", protocol},
                              {"group.protocol", protocol},
                              {"auto.offset.reset", "earliest"},
                              {"isolation.level", "read_committed"}};
  const SettingValues writing{{"transactional.id", protocol},
                              {"transaction.version.max", protocol == "classic" ? "1" : "2"}};
  client::Consumer consumer{env, TRY(client::load_consumer_settings(through_the_meddler(reading)))};
  client::Producer producer{env, TRY(client::load_producer_settings(through_the_meddler(writing)))};
  TRY(consumer.subscribe({"x"}));
  while (TRY(consumer.poll(1s)).empty()) continue;
  TRY(producer.init_transactions());
  TRY(producer.begin_transaction());
  TRY(producer.send({.topic = "y", .key = Bytes{"key"}, .value = Bytes{"value"}}));
  TRY(producer.send_offsets(consumer.positions(), consumer.member()));
  producer.commit_transaction();
  consumer.close();
  return {};
}

Result<void> look_around(const Env& env) {
  client::Admin admin{env, TRY(client::load_admin_settings(through_the_meddler({})))};
  TRY(admin.describe_topic("x"));
  TRY(admin.topic_config("x"));
  TRY(admin.list_groups());
  TRY(admin.describe_group("x"));
  TRY(admin.group_offsets("x"));
  TRY(admin.describe_quorum());
  TRY(admin.list_reassignments());
  TRY(admin.describe_transaction("x"));
  TRY(admin.describe_producers({"x", 0}));
  TRY(admin.create_topic({.name = "z"}));
  return {};
}

}  // namespace

bool take_responses(ByteView input) {
  Stage stage{furnished().files,
              {{"advertised.listeners", "PLAINTEXT://" + to_string(meddler_address)}}};
  stage.start().value();
  stage.world().machine(meddler_address.host).boot([input](const Env& env) {
    Meddler{env, edits_in(input)}.run();
  });
  bool went_well = true;
  const auto visit = [&](const std::function<Result<void>(const Env&)>& program) {
    Result<void> outcome;
    const bool has_ended = stage.visit([&](const Env& env) { outcome = program(env); }, 8s);
    went_well = went_well && has_ended && outcome;
  };
  visit([](const Env& env) { return copy_a_record(env, "classic"); });
  visit([](const Env& env) { return copy_a_record(env, "consumer"); });
  visit(look_around);
  return went_well;
}

}  // namespace reprise::fuzz
