reprise_test(world sim_world)
reprise_test(check sim_check)
reprise_test(cluster sim_cluster)
reprise_test(scenario sim_scenario)
