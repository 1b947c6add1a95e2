reprise_library(base fmt::fmt Boost::headers PkgConfig::isal)
reprise_library(env core_base)
reprise_library(fiber core_env Boost::fiber Boost::context)
reprise_library(record core_base ZLIB::ZLIB PkgConfig::lz4 PkgConfig::snappy PkgConfig::zstd)
reprise_library(log core_env core_record)
reprise_library(peer core_env)
reprise_library(quorum core_log core_peer)
reprise_library(metadata core_base)
reprise_library(controller core_metadata core_quorum)
reprise_library(replica core_controller)
reprise_library(broker core_controller core_replica)

# Only the scheduler knows how to leave a task whose invariant has failed.
target_link_libraries(core_base PUBLIC core_fiber)
