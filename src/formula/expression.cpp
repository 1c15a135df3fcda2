#include "formula/expression.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

constexpr size_t kLongest = 2000, kDeepest = 32;

// With the number of their arguments; 0 for two or more.
const std::map<std::string, int, std::less<>> kFunctions{
    {"abs", 1}, {"cos", 1},  {"exp", 1}, {"if", 3},   {"log", 1}, {"max", 0},
    {"min", 0}, {"sign", 1}, {"sin", 1}, {"sqrt", 1}, {"tanh", 1}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return c == '_' || (c >= 'a' && c <= 'z'); }

class Translator {
 public:
  Translator(std::string_view text, const std::function<int(const std::string&)>& input_of)
      : text_(lower(text)), input_of_(input_of) {}

  std::string run() && {
    if (text_.size() > kLongest)
      fail(kLongest, formatted("at most {} letters are allowed", kLongest));
    // Values and operators take turns.
    for (bool wants_value = true; peek() != '\0' || at_ < text_.size() || wants_value;)
      wants_value = wants_value ? !value() : after_value();
    if (!open_.empty()) fail(open_.back().at, "this bracket is never closed");
    return std::move(out_);
  }

 private:
  struct Bracket {
    size_t at;
    std::string function;
    int arguments = 1;
    bool compared = false;
  };

  [[noreturn]] static void fail(size_t at, std::string_view why) {
    throw InputError(formatted("at column {}: {}", at + 1, why));
  }

  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_[at_];
  }

  bool take(std::string_view sign) {
    if (!std::string_view(text_).substr(at_).starts_with(sign)) return false;
    at_ += sign.size();
    out_ += sign;
    return true;
  }

  void open(std::string function) {
    if (open_.size() == kDeepest) fail(at_, formatted("brackets may nest {} deep", kDeepest));
    open_.push_back({at_, std::move(function)});
    take("(");
  }

  // True once a whole value has been read, and not only a sign or a bracket before it.
  bool value() {
    const char first = peek();
    const size_t start = at_;
    if (first == '(') open("");
    if (first == '(' || take("-") || take("+")) return false;
    if (is_digit(first) || first == '.') {
      double number = 0;
      const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), number);
      if (error != std::errc()) fail(start, "this number is malformed, or too large or small");
      at_ = end - text_.data();
      // A small whole exponent stays exact, so that it suits a negative base and needs no pow().
      const bool exponent = (out_.ends_with('^') || out_.ends_with("**")) && peek() != '^' &&
                            !text_.substr(at_).starts_with("**");
      out_ += exponent && number <= 8 && number == std::round(number)
                  ? formatted(" {} ", number)
                  : formatted(" {:.17e} ", number);
      return true;
    }
    if (!is_letter(first)) fail(start, "a number, a name or a bracket must come here");
    while (is_letter(text_[at_]) || is_digit(text_[at_])) ++at_;
    const std::string name = text_.substr(start, at_ - start);
    if (is_function_name(name)) {
      if (peek() != '(') fail(start, formatted("{} needs its arguments in brackets", name));
      out_ += name;
      open(name);
      return false;
    }
    if (peek() == '(') {
      fail(start, formatted("{:.40} is no function; write * for a product, or use {}", name,
                            join_each(kFunctions, [](const auto& each) { return each.first; })));
    }
    const int input = input_of_(name);
    if (input < 0) {
      fail(start,
           formatted("{:.40} is not known; give it in system.parameters or system.states", name));
    }
    out_ += formatted(" x{} ", input);
    return true;
  }

  // True if a value must follow.
  bool after_value() {
    const size_t start = at_;
    if (take("**") || take("+") || take("-") || take("*") || take("/") || take("^")) return true;
    Bracket* inner = open_.empty() ? nullptr : &open_.back();
    const bool condition = inner && inner->function == "if" && inner->arguments == 1;
    if (take("<=") || take(">=") || take("<") || take(">")) {
      if (!condition || std::exchange(inner->compared, true))
        fail(start,
             "a comparison can only be the whole first argument of if, as in if(a > b, x, y)");
      return true;
    }
    const bool comma = take(",");
    if (!comma && !take(")")) fail(start, "an operator must come here: + - * / or ^");
    if (!inner || (comma && inner->function.empty())) {
      fail(start, comma ? "a comma only separates arguments; decimals take a point"
                        : "this bracket was never opened");
    }
    if (condition && !inner->compared)
      fail(start, "if needs a comparison first, as in if(a > b, x, y)");
    if (comma) return ++inner->arguments > 0;
    if (const auto known = kFunctions.find(inner->function); known != kFunctions.end()) {
      const auto& [name, count] = *known;
      if (count == 0 ? inner->arguments < 2 : inner->arguments != count) {
        fail(inner->at, formatted("{} takes {}, not {}", name,
                                  count == 0   ? "two or more arguments"
                                  : count == 1 ? "one argument"
                                               : "three arguments",
                                  inner->arguments));
      }
    }
    open_.pop_back();
    return false;
  }

  std::string text_, out_;
  const std::function<int(const std::string&)>& input_of_;
  size_t at_ = 0;
  std::vector<Bracket> open_;
};

}  // namespace

bool is_function_name(std::string_view name) { return kFunctions.contains(name); }

bool mentions(std::string_view expression, std::string_view name) {
  const std::string text = " " + lower(expression) + " ";
  const auto joins = [&](size_t at) { return is_letter(text[at]) || is_digit(text[at]); };
  for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    if (!joins(at - 1) && !joins(at + name.size())) return true;
  }
  return false;
}

std::string translate(std::string_view expression,
                      const std::function<int(const std::string&)>& input_of) {
  return Translator(expression, input_of).run();
}

}  // namespace hailpinn
