#include "cli/arguments.hpp"

#include <iostream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

// "-5" is a value, not an option.
std::vector<options::option> negative_number(Words& words) {
  const std::string& word = words.front();
  if (word.size() < 2 || word[0] != '-' || word.find_first_of("0123456789.") != 1) return {};
  options::option value("", {word});
  value.original_tokens = {word};
  words.erase(words.begin());
  return {value};
}

}  // namespace

Arguments::Arguments(const std::string& usage) : usage_(usage), described_(100) {
  add()("help,h", "print this help");
}

bool Arguments::has_any(void (*add_some)(Arguments&)) const {
  Arguments some("");
  add_some(some);
  return std::ranges::any_of(some.described_.options(),
                             [&](const auto& option) { return has(option->long_name()); });
}

bool Arguments::parse(const Words& words, int most_files) {
  namespace style = options::command_line_style;
  options::options_description all;
  all.add(described_).add_options()("file", options::value(&files_));
  options::positional_options_description positional;
  positional.add("file", -1);
  try {
    options::store(options::command_line_parser(words)
                       .options(all)
                       .positional(positional)
                       .style(style::default_style & ~style::allow_guessing)
                       .extra_style_parser(negative_number)
                       .run(),
                   values_);
    options::notify(values_);
  } catch (const options::unknown_option& error) {
    Words names;
    for (const auto& option : described_.options()) names.push_back("--" + option->long_name());
    throw InputError(std::string(error.what()) + "; did you mean " +
                     nearest(error.get_option_name(), names) + "?");
  } catch (const options::error& error) {
    throw InputError(error.what());
  }
  if (has("help")) {
    std::cout << "Usage: " << usage_ << "\n\n" << described_;
    return false;
  }
  if (files_.empty() || std::ssize(files_) > most_files) {
    throw InputError((files_.empty() ? "no file is named" : "too many files: " + join(files_)) +
                     "\nUsage: " + usage_);
  }
  return true;
}

}  // namespace hailpinn
