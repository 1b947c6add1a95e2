"""The console, as Chromium draws it and as a person works it."""

import json
import re
import shutil
import subprocess

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from playwright.sync_api import expect, sync_playwright

from interop.secured import SecuredCluster, password_of
from peer.broker import free_port
from peer.paths import REPRISE
from peer.process import DIES_WITH_US, wait_until
from peer.reprise import Reprise
from peer.topics import create_topic

HOSTILE = "</td><img src=x onerror=alert(1)><script>alert(2)</script>"

expect.set_options(timeout=60_000)


def with_console(settings=None):
    return Reprise({"http.listener": f"127.0.0.1:{free_port()}", **(settings or {})})


def address_of(node, place=""):
    return f"http://{node.settings['http.listener']}/#/{place}"


def write(node, topic, values, **more):
    producer = Producer({"bootstrap.servers": node.address})
    for value in values:
        producer.produce(topic, value, **more)
    assert producer.flush(60) == 0


def consumer_in(node, group):
    return Consumer({"bootstrap.servers": node.address, "group.id": group})


def commit(node, group, topic, offset):
    consumer = consumer_in(node, group)
    consumer.commit(offsets=[TopicPartition(topic, 0, offset)], asynchronous=False)
    consumer.close()


def committed(node, group, topic):
    consumer = consumer_in(node, group)
    [position] = consumer.committed([TopicPartition(topic, 0)], timeout=60)
    consumer.close()
    return position.offset


def rows_of(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture(scope="module")
def browser():
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)


@pytest.fixture
def page(browser):
    """Fails its test on a script's error, a broken policy, an alert or a request to elsewhere."""
    context = browser.new_context(ignore_https_errors=True)  # The authority is the test's own.
    context.set_default_timeout(60_000)
    opened = context.new_page()
    troubles, hosts = [], set()
    opened.on("pageerror", troubles.append)
    opened.on("dialog", lambda alert: (troubles.append(alert.message), alert.dismiss()))
    opened.on("console", lambda line: "Policy" in line.text and troubles.append(line.text))
    opened.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    yield opened
    context.close()
    assert troubles == []
    assert len(hosts) <= 1


@pytest.fixture(scope="module")
def node():
    with with_console({"offsets.topic.num.partitions": 1}) as started:
        yield started


def test_the_overview_shows_health_and_charts_the_lag(page, node, topic):
    create_topic(node, topic)
    write(node, topic, [b"a"] * 1234)
    commit(node, "overview", topic, 0)
    page.goto(address_of(node))
    expect(page.get_by_text("Healthy")).to_be_visible()
    expect(rows_of(page, "Nodes")).to_contain_text([node.address])
    expect(rows_of(page, "Groups furthest behind").first).to_contain_text("1,234")
    expect(page.locator(".chart .line")).to_have_count(2)
    page.get_by_role("link", name="overview", exact=True).click()
    expect(page.locator(".reading")).to_have_text("1,234 records")


def test_markup_in_records_and_names_stays_text(page, node, topic):
    create_topic(node, topic)
    write(node, topic, [HOSTILE], key=HOSTILE, headers=[(HOSTILE, HOSTILE)])
    commit(node, HOSTILE, topic, 1)
    page.goto(address_of(node, f"topic?name={topic}&tab=records"))
    expect(rows_of(page, "Records").get_by_text(HOSTILE, exact=True)).to_have_count(2)
    rows_of(page, "Records").click()
    expect(page.get_by_role("dialog").get_by_text(HOSTILE, exact=True)).to_have_count(4)
    assert page.locator("main img, dialog img, body script").count() == 0

    page.goto(address_of(node, "groups"))
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    expect(rows_of(page, "Offsets")).to_contain_text([topic])
    assert page.locator("main img, body script").count() == 0


def test_binary_huge_and_wide_values_are_shown_as_they_are(page, node, topic):
    create_topic(node, topic)
    huge = b"x" * 900_000
    write(node, topic, [b"\xff\x00hi", huge, b'{"id":9007199254740993,"note":"a, b: {c}"}', None])
    page.goto(address_of(node, f"topic?name={topic}&tab=records"))
    expect(rows_of(page, "Records")).to_contain_text(["null", "id", "xxx", "ff 00 68 69"])
    press(page, "Open offset 2 of partition 0")
    pretty = '{\n  "id": 9007199254740993,\n  "note": "a, b: {c}"\n}'
    assert page.locator("dialog pre").last.text_content() == pretty
    page.keyboard.press("Escape")
    press(page, "Open offset 1 of partition 0")
    expect(page.get_by_role("dialog")).to_contain_text("878.9 KiB, of which this is the beginning")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == huge


def test_records_are_paged_searched_produced_and_tailed(page, node, topic):
    create_topic(node, topic)
    write(node, topic, [f"record {number}." for number in range(120)])
    page.goto(address_of(node, f"topic?name={topic}&tab=records"))
    rows = rows_of(page, "Records")
    expect(rows.first).to_contain_text("record 119.")
    press(page, "Load more")
    expect(rows).to_have_count(100)
    page.get_by_label("Start").select_option("offset")
    page.get_by_label("Offset", exact=True).fill("118")
    page.keyboard.press("Enter")
    expect(rows).to_have_text([re.compile("record 118"), re.compile("record 119")])

    page.get_by_role("searchbox").fill("RECORD 7.")
    page.get_by_label("Live").check()
    expect(rows).to_have_text([re.compile(r"record 7\.")])
    write(node, topic, ["passed over", "record 7. again"])
    expect(rows).to_have_text([re.compile("again"), re.compile(r"record 7\.$")])

    press(page, "Produce")
    page.get_by_label("Value", exact=True).fill("record 7. by hand")
    press(page, "Produce record")
    expect(page.get_by_text("Written to partition 0 at offset 122")).to_be_visible()
    expect(rows.first).to_contain_text("by hand")


def test_a_reset_is_previewed_before_it_is_applied(page, node, topic):
    create_topic(node, topic)
    write(node, topic, [b"a"] * 10)
    commit(node, "rewound", topic, 8)
    page.goto(address_of(node, "group?id=rewound"))
    expect(rows_of(page, "Offsets")).to_have_count(1)
    press(page, "Reset offsets")
    press(page, "Preview")
    expect(rows_of(page, "Preview")).to_contain_text(["Reads 8 again"])
    page.get_by_label("Move to").select_option("shift")
    expect(rows_of(page, "Preview")).to_have_count(0)
    page.get_by_label("By how many records").fill("-3")
    press(page, "Preview")
    expect(rows_of(page, "Preview")).to_contain_text(["Reads 3 again"])
    assert committed(node, "rewound", topic) == 8
    press(page, "Reset 1 partition")
    expect(page.get_by_text("The offsets are reset")).to_be_visible()
    assert committed(node, "rewound", topic) == 5


def test_a_topic_is_created_and_its_setting_changed(page, node, topic):
    page.goto(address_of(node, "topics"))
    press(page, "New topic")
    page.get_by_label("Name").fill(topic)
    page.get_by_role("dialog").get_by_label("Partitions").fill("3")
    press(page, "Create")
    expect(rows_of(page, "Partitions")).to_have_count(3)
    page.get_by_label("Views of the topic").get_by_text("Settings").click()
    press(page, "Edit retention.ms")
    page.get_by_label("Value", exact=True).fill("soon")
    press(page, "Save")
    expect(page.get_by_role("dialog").locator(".notice")).to_contain_text("soon")
    page.get_by_label("Value", exact=True).fill("86400001")
    press(page, "Save")
    page.get_by_label("Hide defaults").check()
    expect(rows_of(page, "Settings")).to_have_text([re.compile("retention.ms.*86400001")])


def test_a_thousand_topics_are_paged_and_found_by_keyboard(page):
    with with_console() as node:
        admin = AdminClient({"bootstrap.servers": node.address, "log_level": 0})
        for first in range(0, 1000, 100):
            topics = [NewTopic(f"topic-{number}", 1, 1) for number in range(first, first + 100)]
            for made in admin.create_topics(topics).values():
                made.result()
        write(node, "topic-731", ["found"])
        page.goto(address_of(node, "topics"))
        rows = rows_of(page, "Topics")
        expect(page.get_by_text("of 1,000")).to_be_visible()
        expect(rows).to_have_count(50)
        press(page, "Next")
        expect(page.get_by_text(re.compile("51.100 of"))).to_be_visible()
        press(page, "Records")
        expect(rows.first).to_contain_text("topic-731")

        page.keyboard.type("/c-731")
        expect(rows).to_have_count(1)
        for _ in range(8):  # Past the checkbox and the six headings.
            page.keyboard.press("Tab")
        write(node, "topic-731", ["while the focus is in the table"])
        expect(rows.locator("td").nth(4)).to_have_text("2")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Topics / topic-731")

        node.stop()
        expect(page.get_by_text("The node does not answer.").first).to_be_visible()


def sign_in(page, user, password):
    page.get_by_label("User").fill(user)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def restart_with_https(node):
    node.stop()
    node.log.unlink()
    node.settings["http.listener"] = f"https://{node.http_address}"
    node.launch()
    wait_until(lambda: b"ready: cluster" in node.log.read_bytes(), "it serves again")


def test_on_a_secured_cluster_each_user_sees_what_the_acls_allow(page):
    with SecuredCluster() as cluster:
        cluster.add_user("ann")
        for topic in ("public", "payroll"):
            cluster.reprise("topic", "create", topic)
        cluster.reprise("produce", "public", stdin=b"for all to read\n")
        cluster.reprise("acl", "add", "--allow", "ann", "--operation", "read", "--topic", "public")
        restart_with_https(cluster.nodes[3])

        page.goto(f"https://{cluster.nodes[3].http_address}/#/topics")
        sign_in(page, "ann", "wrong")
        expect(page.locator(".notice.bad")).to_be_visible()
        sign_in(page, "ann", password_of("ann"))
        expect(rows_of(page, "Topics")).to_have_text([re.compile("public")])
        [cookie] = page.context.cookies()
        assert (cookie["httpOnly"], cookie["secure"], cookie["sameSite"]) == (True, True, "Strict")
        page.get_by_role("link", name="public").click()
        page.get_by_role("link", name="Records").click()
        expect(rows_of(page, "Records")).to_contain_text(["for all to read"])
        press(page, "Produce")
        press(page, "Produce record")
        expect(page.get_by_role("dialog")).to_contain_text("the record was not written")
        page.keyboard.press("Escape")

        press(page, "Sign out")
        sign_in(page, "admin", password_of("admin"))
        page.get_by_role("navigation", name="Sections").get_by_text("Topics").click()
        expect(rows_of(page, "Topics")).to_have_count(2)
        page.context.clear_cookies()
        expect(page.get_by_label("Password")).to_be_visible()


def test_it_shows_a_simulated_cluster_and_its_faults(page):
    command = [*DIES_WITH_US, REPRISE, "sim", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as served:
        try:
            page.goto(json.loads(served.stdout.readline())["http"])
            expect(page.get_by_text("3 of 3", exact=True)).to_be_visible()
            page.get_by_role("link", name="Simulation").click()
            page.get_by_label("For", exact=True).select_option("60s")
            press(page, "Inflict")
            expect(page.get_by_text("crash broker:1")).to_be_visible()
            page.get_by_role("link", name="Overview").click()
            expect(page.get_by_text("broker 1 is down")).to_be_visible()
        finally:
            served.kill()
