reprise_test(world sim_world)
reprise_test(check sim_check)
reprise_test(cluster sim_cluster)
reprise_test(scenario sim_report)
reprise_test(report sim_report nlohmann_json::nlohmann_json)
reprise_test(shrink sim_shrink)
reprise_test(inquiry sim_inquiry)

# Each of its cases is a whole cluster's life, which takes seconds under the sanitizers.
if(REPRISE_SANITIZE)
  string(APPEND rc_params " max_success=2")
endif()
reprise_test(kit Reprise::testkit)
