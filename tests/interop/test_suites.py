"""The test suites of franz-go and kafka-go pass. docs/compatibility.md lists what is left out."""

from collections import Counter

import pytest

from interop.suites import SUITES, pattern_of, run_suite
from peer.kafka import Kafka

SHARE_GROUPS, OAUTH, RUN_SECURED = "needs share groups", "needs OAuth", "run on secured nodes"
FAILS_ON_KAFKA, DISABLED = "fails on Kafka too", "disabled by its authors"
SKIPPED_ON_KAFKA = "skips itself on Kafka too"

# We do not run these.
LEFT_OUT = {
    "franz-go": {},
    "franz-go, secured": {},
    "kafka-go": {
        "TestClientTxnOffsetCommit": FAILS_ON_KAFKA,
        "TestConn/nettest/PingPong": FAILS_ON_KAFKA,
        "TestReaderConsumerGroup/consumer_group_commits_on_close": FAILS_ON_KAFKA,
        "TestReaderConsumerGroup/consumer_group_rebalance": FAILS_ON_KAFKA,
        "TestReaderConsumerGroup/verify_offset_committed": FAILS_ON_KAFKA,
        "TestReaderConsumerGroup/verify_offset_committed_when_using_interval_committer": (
            FAILS_ON_KAFKA
        ),
    },
}

# These skip themselves. Any other that does so has missed something in the broker.
SELF_SKIPPED = {
    "franz-go": {
        "TestConsumeRegexShareSkipsInternal": SHARE_GROUPS,
        "TestIssueProduceBrokerTooOldFailsRecords": SKIPPED_ON_KAFKA,
        "TestOAuthAuth": OAUTH,
        "TestSCRAMAuth": RUN_SECURED,
        "TestSCRAMAuthBadCredentials": RUN_SECURED,
        "TestShareGroup": SHARE_GROUPS,
        "TestShareGroupAckOnClose": SHARE_GROUPS,
        "TestShareGroupETL": SHARE_GROUPS,
        "TestShareGroupOffsetsAdmin": SHARE_GROUPS,
    },
    "franz-go, secured": {},
    "kafka-go": {
        "TestConsumerGroupWithMissingTopic": DISABLED,
        "TestReadTruncatedMessages": DISABLED,
    },
}

SECURED_TESTS = {test for test, why in SELF_SKIPPED["franz-go"].items() if why == RUN_SECURED}


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("suite", SUITES)
def test_a_clients_own_suite(new_broker, suite, record_property):
    skip = [f"-skip={pattern_of(LEFT_OUT[suite])}"] if LEFT_OUT[suite] else []
    outcomes = run_suite(suite, new_broker, *skip)

    def with_verdict(*verdicts):
        return {test for test, outcome in outcomes.items() if outcome.verdict in verdicts}

    passed, failed = with_verdict("pass"), with_verdict("fail", "unfinished")
    reasons = Counter((LEFT_OUT[suite] | SELF_SKIPPED[suite]).values())
    why = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))
    counts = f"{len(passed)} passed, {len(failed)} failed, {reasons.total()} skipped ({why})"
    record_property(suite, counts)
    for test in sorted(failed):
        print(f"{test}:\n{outcomes[test].output[-3000:]}")
    assert failed == set()
    assert with_verdict("skip") == set(SELF_SKIPPED[suite])
    assert passed >= SECURED_TESTS if suite == "franz-go, secured" else len(passed) > 100


@pytest.mark.against_kafka_only
@pytest.mark.parametrize(
    ("suite", "test"),
    [
        (suite, test)
        for suite, tests in LEFT_OUT.items()
        for test, reason in tests.items()
        if reason == FAILS_ON_KAFKA
    ],
)
def test_what_is_said_to_fail_on_kafka_does(suite, test):
    assert run_suite(suite, Kafka, f"-run={pattern_of([test])}")[test].verdict == "fail"
