reprise_library(runtime core_fiber OpenSSL::Crypto spdlog::spdlog Threads::Threads)
