#include "tests/net/console/console_rig.hpp"

namespace reprise::console {
namespace {

using testing::HasSubstr;
using testing::Not;

using ConsoleGuard = ConsoleRig;

TEST_F(ConsoleGuard, ServesItsFilesUnderAStrictPolicy) {
  start();
  const Reply page = ask("GET", "/");
  EXPECT_EQ(page.text, "<p>the page</p>");
  EXPECT_THAT(page.head, HasSubstr("Content-Type: text/html"));
  EXPECT_THAT(page.head, HasSubstr("Content-Security-Policy: default-src 'none'"));
  EXPECT_THAT(page.head, Not(HasSubstr("unsafe")));
  EXPECT_THAT(ask("GET", "/main.js").head, HasSubstr("Content-Type: text/javascript"));
  EXPECT_EQ(ask("GET", "/../data/main.js").status, 404);
  EXPECT_EQ(ask("PUT", "/").status, 405);
  EXPECT_EQ(get("nothing").status, 404);
  EXPECT_EQ(get("reset").status, 405);
}

TEST_F(ConsoleGuard, RefusesAForeignHostButNotAProbe) {
  start({{"http.console.hosts", "Console.Example.test,fd00::7"}});
  for (const char* host :
       {"LOCALHOST", "127.0.0.1:1", "[::1]:9644", "console.example.test:443", "[fd00::7]:9644"}) {
    headers["Host"] = host;
    EXPECT_EQ(get("topics").status, 200) << host;
  }
  for (const char* host : {"other.test", "localhost.other.test", "0.0.0.0:9644", "10.1.2.3:9644"}) {
    headers["Host"] = host;
    EXPECT_EQ(ask("GET", "/").status, 403) << host;
    EXPECT_THAT(get("topics").error(), HasSubstr("http.console.hosts")) << host;
    EXPECT_EQ(ask("GET", "/health/ready").status, 200) << host;
    EXPECT_EQ(ask("GET", "/metrics").status, 200) << host;
  }
}

TEST_F(ConsoleGuard, AnotherPageCanChangeNothing) {
  start();
  for (const char* origin : {"http://other.test", "http://localhost:3000", "null"}) {
    headers["Origin"] = origin;
    EXPECT_EQ(post("topics", {{"name", "planted"}}).status, 403) << origin;
  }
  headers["Origin"] = "http://localhost:9644";
  headers["Content-Type"] = "text/plain";
  EXPECT_EQ(post("topics", {{"name", "planted"}}).status, 415);
  EXPECT_EQ(get("topics").body()["topics"], json::array());
}

TEST_F(ConsoleGuard, ALinkFromElsewhereOpensThePageAndNothingMore) {
  start();
  headers["Sec-Fetch-Site"] = "cross-site";
  EXPECT_EQ(ask("GET", "/").status, 200);
  EXPECT_EQ(get("topics").status, 403);
}

TEST_F(ConsoleGuard, CanBeSwitchedOff) {
  start({{"http.console.enable", "false"}});
  EXPECT_EQ(ask("GET", "/").status, 404);
  EXPECT_EQ(get("topics").status, 404);
  EXPECT_EQ(ask("GET", "/health/live").status, 200);
}

}  // namespace
}  // namespace reprise::console
