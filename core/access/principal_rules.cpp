#include "core/access/principal_rules.hpp"

#include <memory>
#include <optional>
#include <vector>

#include <re2/re2.h>

#include "core/base/settings.hpp"
#include "core/base/text.hpp"

namespace reprise {
namespace {

struct PrincipalRule {
  std::unique_ptr<RE2> pattern;  // Null for DEFAULT.
  std::string rewrite;
  char letter_case = '\0';
};

bool skip_word(std::string_view& rest, std::string_view word) {
  if (!rest.starts_with(word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

// Up to a slash that has no backslash before it.
std::optional<std::string_view> take_rule_part(std::string_view& rest) {
  for (std::size_t i = 0; i < rest.size(); i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] != '/') continue;
    const std::string_view part = rest.substr(0, i);
    rest.remove_prefix(i + 1);
    return part;
  }
  return std::nullopt;
}

// Java writes $1 where RE2 writes \1.
std::string as_rewrite(std::string_view replacement) {
  std::string rewrite;
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    if (replacement[i] == '\\') {
      const char literal = replacement[++i];
      rewrite.append(literal == '\\' ? 2 : 1, literal);
    } else {
      rewrite += replacement[i] == '$' ? '\\' : replacement[i];
    }
  }
  return rewrite;
}

Error malformed_rule(std::string_view text) {
  return fail(ErrorCode::invalid_config,
              "cannot hold {}: write DEFAULT or RULE:PATTERN/REPLACEMENT/, such as "
              "RULE:^CN=([^,]*).*$/$1/",
              quote(text));
}

Result<PrincipalRule> take_rule(std::string_view& rest) {
  const std::string_view whole = rest;
  if (skip_word(rest, "DEFAULT")) return PrincipalRule{};
  if (!skip_word(rest, "RULE:")) return malformed_rule(whole);
  const std::optional<std::string_view> pattern = take_rule_part(rest);
  const std::optional<std::string_view> replacement = take_rule_part(rest);
  if (!pattern || !replacement) return malformed_rule(whole);

  PrincipalRule rule{std::make_unique<RE2>(std::string{*pattern}, RE2::Quiet),
                     as_rewrite(*replacement)};
  std::string fault = rule.pattern->error();
  if (!rule.pattern->ok() || !rule.pattern->CheckRewriteString(rule.rewrite, &fault)) {
    return fail(ErrorCode::invalid_config, "cannot hold {}: {}", quote(whole), printable(fault));
  }
  if (skip_word(rest, "L")) {
    rule.letter_case = 'L';
  } else if (skip_word(rest, "U")) {
    rule.letter_case = 'U';
  }
  return rule;
}

Result<std::vector<PrincipalRule>> parse_principal_rules(std::string_view rest) {
  std::vector<PrincipalRule> rules;
  do {
    rest = trimmed(rest);
    rules.push_back(TRY(take_rule(rest)));
    rest = trimmed(rest);
  } while (skip_word(rest, ","));
  if (!rest.empty()) return malformed_rule(rest);
  return rules;
}

std::string in_case_of(const PrincipalRule& rule, std::string name) {
  if (rule.letter_case == 'L') return lower_case(name);
  if (rule.letter_case != 'U') return name;
  for (char& letter : name) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return name;
}

}  // namespace

Result<void> check_principal_rules(std::string_view rules) {
  TRY(parse_principal_rules(rules));
  return {};
}

Result<std::string> user_of_subject(std::string_view rules, const std::string& subject) {
  for (const PrincipalRule& rule : TRY(parse_principal_rules(rules))) {
    if (!rule.pattern) return subject;
    if (!RE2::FullMatch(subject, *rule.pattern)) continue;
    std::string user = subject;
    RE2::GlobalReplace(&user, *rule.pattern, rule.rewrite);
    return in_case_of(rule, std::move(user));
  }
  return fail(ErrorCode::sasl_authentication_failed,
              "none of ssl.principal.mapping.rules fits its certificate's subject, {}",
              quote(subject));
}

}  // namespace reprise
