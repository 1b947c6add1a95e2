#include "core/base/properties.hpp"

#include <algorithm>
#include <charconv>

#include <boost/nowide/utf/convert.hpp>

namespace reprise {
namespace {

// Java's format is defined over UTF-16: a pair of \u escapes may spell one character.
using JavaText = std::u16string;
using JavaView = std::u16string_view;

constexpr JavaView java_blanks = u" \t\f";

template <class To, class From>
std::basic_string<To> recode(std::basic_string_view<From> text) {
  return boost::nowide::utf::convert_string<To>(text.data(), text.data() + text.size());
}

JavaText from_utf16(std::string_view bytes, bool big_endian) {
  JavaText text;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    text += static_cast<char16_t>(high * 256 + low);
  }
  return text;
}

JavaText from_utf8_or_latin1(std::string_view line) {
  JavaText text = recode<char16_t>(line);
  if (recode<char>(JavaView{text}) == line) return text;
  text.clear();
  for (const char byte : line) text += static_cast<unsigned char>(byte);
  return text;
}

std::string without_byte_order_mark(std::string_view content) {
  const bool big_endian = content.starts_with("\xfe\xff");
  if (big_endian || content.starts_with("\xff\xfe")) {
    return recode<char>(JavaView{from_utf16(content.substr(2), big_endian)});
  }
  return std::string{content.substr(content.starts_with("\xef\xbb\xbf") ? 3 : 0)};
}

JavaView skip_blanks(JavaView text) {
  return text.substr(std::min(text.find_first_not_of(java_blanks), text.size()));
}

bool ends_in_lone_backslash(JavaView line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of(u'\\') + 1);
  return backslashes % 2 == 1;
}

class PropertiesReader {
 public:
  PropertiesReader(std::string_view text, std::string_view file_name)
      : rest_(text), file_name_(file_name) {}

  Result<std::vector<SettingAssignment>> read_all() {
    std::vector<SettingAssignment> assignments;
    while (!rest_.empty()) {
      const JavaText line = next_line();
      if (line.empty() || line.starts_with(u'#') || line.starts_with(u'!')) continue;
      const std::string origin = place();
      const JavaText whole = TRY(with_continuations(line));
      assignments.push_back(TRY(read_assignment(whole, origin)));
    }
    return assignments;
  }

 private:
  // Each line is decoded by itself, so that a Latin-1 comment does not garble a UTF-8 value.
  JavaText next_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++line_number_;
    return JavaText{skip_blanks(from_utf8_or_latin1(line))};
  }

  Result<JavaText> with_continuations(JavaText line) {
    JavaText whole;
    for (; ends_in_lone_backslash(line); line = next_line()) {
      whole.append(line, 0, line.size() - 1);
    }
    // Java would end the value here, which nobody who wrote this meant.
    if (ends_in_lone_backslash(line.substr(0, line.find_last_not_of(java_blanks) + 1))) {
      return fail(ErrorCode::invalid_config,
                  "{}: a backslash continues a line only at its very end: remove the blanks "
                  "after it",
                  place());
    }
    return whole + line;
  }

  static Result<SettingAssignment> read_assignment(JavaView line, const std::string& origin) {
    constexpr JavaView key_enders = u"=: \t\f";
    std::size_t key_size = 0;
    while (key_size < line.size() && key_enders.find(line[key_size]) == JavaView::npos) {
      key_size += line[key_size] == u'\\' ? 2 : 1;
    }
    JavaView value = skip_blanks(line.substr(key_size));
    if (value.starts_with(u'=') || value.starts_with(u':')) value = skip_blanks(value.substr(1));
    const std::string key = TRY(unescape(line.substr(0, key_size), origin));
    return SettingAssignment{key, std::string{trimmed(TRY(unescape(value, origin)))}, origin};
  }

  static Result<std::string> unescape(JavaView text, const std::string& origin) {
    constexpr JavaView letters = u"tnrf";
    constexpr JavaView controls = u"\t\n\r\f";
    JavaText plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] != u'\\') {
        plain += text[i];
      } else if (text[++i] == u'u') {
        plain += TRY(code_unit(text.substr(i + 1, 4), origin));
        i += 4;
      } else {
        const std::size_t known = letters.find(text[i]);
        plain += known == JavaView::npos ? text[i] : controls[known];
      }
    }
    return recode<char>(JavaView{plain});
  }

  static Result<char16_t> code_unit(JavaView hex, const std::string& origin) {
    const std::string digits = recode<char>(hex);
    std::uint16_t unit = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
    if (end - digits.data() == 4 && unit != 0) return static_cast<char16_t>(unit);
    return fail(ErrorCode::invalid_config,
                R"({}: \u takes four hexadecimal digits: write \\ for a backslash)", origin);
  }

  std::string place() const { return fmt::format("{}:{}", file_name_, line_number_); }

  std::string_view rest_;
  std::string_view file_name_;
  std::size_t line_number_ = 0;
};

}  // namespace

Result<std::vector<SettingAssignment>> parse_properties(std::string_view content,
                                                        std::string_view file_name) {
  const std::string text = without_byte_order_mark(content);
  if (text.find('\0') != std::string::npos) {
    return fail(ErrorCode::invalid_config,
                "{} holds NUL bytes, so it is no properties file: save it as UTF-8 text",
                file_name);
  }
  return PropertiesReader{text, file_name}.read_all();
}

}  // namespace reprise
