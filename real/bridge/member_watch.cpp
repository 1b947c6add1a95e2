#include "real/bridge/member_watch.hpp"

#include <utility>

#include <boost/endian/conversion.hpp>

#include "net/client/admin.hpp"
#include "net/client/persist.hpp"
#include "net/wire/frame.hpp"
#include "net/wire/join_group.hpp"
#include "net/wire/sync_group.hpp"

namespace reprise::bridge {
namespace {

template <class Request>
void note_sender(const wire::RequestFrame& frame, MembersByGroup& members) {
  const wire::RequestHeader& header = frame.header;
  if (header.api_key != Request::api.key || !Request::api.versions.contains(header.version)) return;
  const Result<Request> request = wire::decode_request<Request>(frame);
  if (request && !request->member_id.empty()) members[request->group_id].insert(request->member_id);
}

}  // namespace

void MemberWatch::overhear(ByteView bytes, MembersByGroup& members) {
  constexpr std::size_t prefix = sizeof(std::uint32_t);
  constexpr std::size_t largest_frame = 128 << 20;
  if (!is_lost_) unread_ += bytes;
  while (!is_lost_ && unread_.size() >= prefix) {
    const std::size_t size =
        boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(unread_.data()));
    is_lost_ = size > largest_frame;
    if (unread_.size() < prefix + size) return;
    if (const auto frame = wire::decode_request_header(Bytes{unread_.substr(prefix, size)})) {
      note_sender<wire::JoinGroupRequest>(*frame, members);
      note_sender<wire::SyncGroupRequest>(*frame, members);
    }
    unread_.erase(0, prefix + size);
  }
}

void remove_members(sim::Cluster& cluster, MembersByGroup members) {
  if (members.empty()) return;
  const SettingValues config = cluster.client_config({{"request.timeout.ms", "1000"}});
  cluster.world().machine("usher").boot([config, members = std::move(members)](const Env& env) {
    client::Admin admin{env, client::load_admin_settings(config).value()};
    const Instant deadline = env.clock.after(std::chrono::minutes{5});
    for (const auto& group : members) {
      const auto remove = [&] { return admin.remove_members(group.first, group.second); };
      static_cast<void>(client::persist(env, deadline, remove));
    }
  });
}

}  // namespace reprise::bridge
