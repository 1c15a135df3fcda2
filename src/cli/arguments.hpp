#pragma once

#include <boost/program_options.hpp>
#include <optional>

#include "campaign/campaign.hpp"
#include "cli/commands.hpp"

namespace hailpinn {

namespace options = boost::program_options;

// The value of an option, with its name in the help.
template <class T = std::string>
auto* value(const char* name) {
  return options::value<T>()->value_name(name);
}

// The options of one command, and the files that it is given.
class Arguments {
 public:
  // `usage` heads the help.
  explicit Arguments(const std::string& usage);

  options::options_description_easy_init add() { return described_.add_options(); }

  // False if it printed the help. Throws InputError.
  bool parse(const Words& words, int most_files);

  [[nodiscard]] const Words& files() const { return files_; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  // Of the options that `add_some` adds.
  [[nodiscard]] bool has_any(void (*add_some)(Arguments&)) const;
  template <class T>
  [[nodiscard]] std::optional<T> find(const std::string& name) const {
    return has(name) ? std::optional(values_[name].as<T>()) : std::nullopt;
  }

 private:
  std::string usage_;
  options::options_description described_;
  options::variables_map values_;
  Words files_;
};

// What `run` and `identify` share.
void add_campaign_options(Arguments& arguments, const char* output_help);
int launch(const Arguments& arguments, std::optional<std::filesystem::path> default_output,
           const std::function<Study(const Words& overrides)>& read);

}  // namespace hailpinn
