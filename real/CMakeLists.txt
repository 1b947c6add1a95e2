reprise_library(runtime core_fiber OpenSSL::Crypto spdlog::spdlog Threads::Threads)
reprise_library(cli real_runtime net_node sim_inquiry nlohmann_json::nlohmann_json)

# main.cpp, with the slow CLI11 in it, belongs to the program alone.
get_target_property(cli_sources real_cli SOURCES)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(real_cli PROPERTIES SOURCES "${cli_sources}")

add_executable(reprise cli/main.cpp)
target_compile_definitions(reprise PRIVATE REPRISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(reprise PRIVATE real_cli CLI11::CLI11)
set_target_properties(reprise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS reprise)
