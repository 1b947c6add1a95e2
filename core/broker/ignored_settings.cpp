#include "core/broker/ignored_settings.hpp"

#include <algorithm>

namespace reprise {
namespace {

// As of Kafka 4.4. A space follows each name.

// Thread pools, buffers, plug-ins and the like.
constexpr std::string_view java_only_names =
    "alter.config.policy.class.name background.threads "
    "client.quota.callback.class config.providers controller.performance.always.log.threshold.ms "
    "controller.performance.sample.period.ms create.topic.policy.class.name "
    "delete.records.purgatory.purge.interval.requests early.start.listeners "
    "fetch.purgatory.purge.interval.requests group.coordinator.background.threads "
    "group.coordinator.cached.buffer.max.bytes group.coordinator.threads "
    "group.share.dlq.manager.class.name group.share.persister.class.name "
    "group.streams.topology.description.plugin.class internal.metadata.delete.delay.millis "
    "internal.metadata.log.segment.bytes internal.metadata.max.batch.size.in.bytes "
    "kafka.metrics.polling.interval.secs kafka.metrics.reporters log.cleaner.io.buffer.load.factor "
    "log.cleaner.io.buffer.size log.cleaner.threads log.initial.task.delay.ms metric.reporters "
    "metrics.num.samples metrics.recording.level metrics.sample.window.ms "
    "num.network.threads num.recovery.threads.per.data.dir num.replica.alter.log.dirs.threads "
    "num.replica.fetchers offsets.load.buffer.size principal.builder.class "
    "producer.purgatory.purge.interval.requests queued.max.requests "
    "remote.log.manager.copier.thread.pool.size remote.log.manager.expiration.thread.pool.size "
    "remote.log.manager.follower.thread.pool.size remote.log.manager.thread.pool.size "
    "remote.log.metadata.manager.class.name remote.log.metadata.manager.class.path "
    "remote.log.reader.threads remote.log.storage.manager.class.name "
    "remote.log.storage.manager.class.path replica.selector.class "
    "replica.socket.receive.buffer.bytes sasl.client.callback.handler.class "
    "sasl.login.callback.handler.class sasl.login.class sasl.oauthbearer.jwt.retriever.class "
    "sasl.oauthbearer.jwt.validator.class sasl.server.callback.handler.class security.providers "
    "server.max.startup.time.ms share.coordinator.cached.buffer.max.bytes "
    "share.coordinator.load.buffer.size share.coordinator.threads "
    "share.fetch.purgatory.purge.interval.requests socket.listen.backlog.size "
    "socket.receive.buffer.bytes socket.send.buffer.bytes ssl.engine.factory.class "
    "ssl.keymanager.algorithm ssl.provider ssl.secure.random.implementation "
    "ssl.trustmanager.algorithm transaction.state.log.load.buffer.size "
    "unstable.api.versions.enable unstable.feature.versions.enable ";

constexpr std::string_view not_built_names =
    "add.partitions.to.txn.retry.backoff.max.ms add.partitions.to.txn.retry.backoff.ms "
    "alter.log.dirs.replication.quota.window.num "
    "alter.log.dirs.replication.quota.window.size.seconds "
    "controller.quorum.append.linger.ms controller.quorum.auto.join.enable "
    "controller.quorum.election.backoff.max.ms controller.quorum.fetch.max.bytes "
    "controller.quorum.fetch.snapshot.max.bytes controller.quorum.retry.backoff.ms "
    "controller.quota.window.num controller.quota.window.size.seconds controller.socket.timeout.ms "
    "cordoned.log.dirs delegation.token.expiry.check.interval.ms delegation.token.expiry.time.ms "
    "delegation.token.max.lifetime.ms delegation.token.secret.key "
    "errors.deadletterqueue.auto.create.topics.enable errors.deadletterqueue.topic.name.prefix "
    "follower.fetch.last.tiered.offset.enable group.consumer.assignment.interval.ms "
    "group.consumer.assignor.offload.enable group.consumer.max.assignment.interval.ms "
    "group.consumer.max.heartbeat.interval.ms group.consumer.max.session.timeout.ms "
    "group.consumer.min.assignment.interval.ms group.consumer.min.heartbeat.interval.ms "
    "group.consumer.min.session.timeout.ms group.consumer.regex.refresh.interval.ms "
    "group.coordinator.append.linger.ms group.share.assignment.interval.ms "
    "group.share.assignor.offload.enable group.share.assignors group.share.delivery.count.limit "
    "group.share.heartbeat.interval.ms group.share.initialize.retry.interval.ms "
    "group.share.max.assignment.interval.ms group.share.max.delivery.count.limit "
    "group.share.max.heartbeat.interval.ms group.share.max.partition.max.record.locks "
    "group.share.max.record.lock.duration.ms group.share.max.session.timeout.ms "
    "group.share.max.share.sessions group.share.max.size group.share.min.assignment.interval.ms "
    "group.share.min.delivery.count.limit group.share.min.heartbeat.interval.ms "
    "group.share.min.partition.max.record.locks group.share.min.record.lock.duration.ms "
    "group.share.min.session.timeout.ms group.share.partition.max.record.locks "
    "group.share.record.lock.duration.ms group.share.session.timeout.ms "
    "group.streams.acceptable.recovery.lag group.streams.assignment.interval.ms "
    "group.streams.assignor.offload.enable group.streams.assignors "
    "group.streams.heartbeat.interval.ms group.streams.initial.rebalance.delay.ms "
    "group.streams.max.assignment.interval.ms group.streams.max.heartbeat.interval.ms "
    "group.streams.max.session.timeout.ms group.streams.max.size "
    "group.streams.max.standby.replicas group.streams.max.warmup.replicas "
    "group.streams.min.assignment.interval.ms group.streams.min.heartbeat.interval.ms "
    "group.streams.min.session.timeout.ms group.streams.min.task.offset.interval.ms "
    "group.streams.num.standby.replicas group.streams.num.warmup.replicas "
    "group.streams.rack.aware.assignment.tags group.streams.session.timeout.ms "
    "group.streams.task.offset.interval.ms initial.broker.registration.timeout.ms "
    "log.dir.failure.timeout.ms log.flush.start.offset.checkpoint.interval.ms "
    "max.connection.creation.rate "
    "max.incremental.fetch.session.cache.slots metadata.log.dir "
    "metadata.log.max.snapshot.interval.ms metadata.log.segment.bytes metadata.log.segment.ms "
    "metadata.max.idle.interval.ms metadata.max.retention.bytes metadata.max.retention.ms "
    "offsets.topic.compression.codec producer.id.expiration.check.interval.ms "
    "remote.fetch.max.wait.ms remote.list.offsets.request.timeout.ms "
    "remote.log.index.file.cache.total.size.bytes remote.log.index.file.cache.ttl.ms "
    "remote.log.manager.copy.max.bytes.per.second remote.log.manager.copy.quota.window.num "
    "remote.log.manager.copy.quota.window.size.seconds "
    "remote.log.manager.fetch.max.bytes.per.second remote.log.manager.fetch.quota.window.num "
    "remote.log.manager.fetch.quota.window.size.seconds remote.log.manager.task.interval.ms "
    "remote.log.manager.task.retry.backoff.max.ms remote.log.manager.task.retry.backoff.ms "
    "remote.log.manager.task.retry.jitter remote.log.metadata.custom.metadata.max.bytes "
    "remote.log.metadata.manager.impl.prefix remote.log.metadata.manager.listener.name "
    "remote.log.reader.max.pending.tasks remote.log.storage.manager.impl.prefix "
    "remote.log.storage.system.enable replica.fetch.min.bytes "
    "replica.high.watermark.checkpoint.interval.ms replication.quota.window.num "
    "replication.quota.window.size.seconds request.timeout.ms "
    "sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin "
    "sasl.kerberos.principal.to.local.rules sasl.kerberos.service.name "
    "sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor "
    "sasl.login.connect.timeout.ms sasl.login.read.timeout.ms sasl.login.refresh.buffer.seconds "
    "sasl.login.refresh.min.period.seconds sasl.login.refresh.window.factor "
    "sasl.login.refresh.window.jitter sasl.login.retry.backoff.max.ms sasl.login.retry.backoff.ms "
    "sasl.oauthbearer.allow.unverified.audience sasl.oauthbearer.allow.unverified.issuer "
    "sasl.oauthbearer.assertion.algorithm sasl.oauthbearer.assertion.claim.aud "
    "sasl.oauthbearer.assertion.claim.exp.seconds sasl.oauthbearer.assertion.claim.iss "
    "sasl.oauthbearer.assertion.claim.jti.include sasl.oauthbearer.assertion.claim.nbf.seconds "
    "sasl.oauthbearer.assertion.claim.sub sasl.oauthbearer.assertion.file "
    "sasl.oauthbearer.assertion.private.key.file sasl.oauthbearer.assertion.private.key.passphrase "
    "sasl.oauthbearer.assertion.template.file sasl.oauthbearer.client.credentials.client.id "
    "sasl.oauthbearer.client.credentials.client.secret sasl.oauthbearer.clock.skew.seconds "
    "sasl.oauthbearer.expected.audience sasl.oauthbearer.expected.issuer "
    "sasl.oauthbearer.jwks.endpoint.refresh.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms "
    "sasl.oauthbearer.jwks.endpoint.retry.backoff.ms sasl.oauthbearer.jwks.endpoint.url "
    "sasl.oauthbearer.scope sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name "
    "sasl.oauthbearer.token.endpoint.url "
    "share.coordinator.append.linger.ms "
    "share.coordinator.cold.partition.snapshot.interval.ms "
    "share.coordinator.snapshot.update.records.per.snapshot "
    "share.coordinator.state.topic.compression.codec share.coordinator.state.topic.min.isr "
    "share.coordinator.state.topic.num.partitions share.coordinator.state.topic.prune.interval.ms "
    "share.coordinator.state.topic.replication.factor share.coordinator.state.topic.segment.bytes "
    "share.coordinator.write.timeout.ms socket.connection.setup.timeout.max.ms "
    "ssl.allow.dn.changes ssl.allow.san.changes "
    "ssl.protocol "
    "telemetry.max.bytes transaction.partition.verification.enable "
    "transaction.two.phase.commit.enable unclean.leader.election.interval.ms ";

constexpr std::string_view java_only_families[] = {"config.providers."};
constexpr std::string_view not_built_families[] = {"listener.name.", "rlmm.config.", "rsm.config."};

}  // namespace

std::optional<IgnoredBecause> find_ignored_setting(std::string_view name) {
  for (const IgnoredBecause reason : {IgnoredBecause::java_only, IgnoredBecause::not_built}) {
    if (std::ranges::count(ignored_setting_names(reason), name) > 0) return reason;
  }
  const auto is_its_family = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (std::ranges::any_of(java_only_families, is_its_family)) return IgnoredBecause::java_only;
  if (std::ranges::any_of(not_built_families, is_its_family)) return IgnoredBecause::not_built;
  return std::nullopt;
}

std::vector<std::string_view> ignored_setting_names(IgnoredBecause reason) {
  std::vector<std::string_view> names;
  std::string_view rest = reason == IgnoredBecause::java_only ? java_only_names : not_built_names;
  while (!rest.empty()) {
    names.push_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(names.back().size() + 1);
  }
  return names;
}

}  // namespace reprise
