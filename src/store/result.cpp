#include "store/result.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

// The members of the object that holds these fields, whose names agree up to `depth` characters.
std::string members(std::vector<const Field*> fields, size_t depth) {
  std::vector<std::string> parts;
  while (!fields.empty()) {
    const std::string& name = fields[0]->name;
    const size_t dot = name.find('.', depth);
    const std::string key = to_json(name.substr(depth, dot - depth)) + ": ";
    if (dot == name.npos) {
      parts.push_back(key + to_json(fields[0]->value));
      fields.erase(fields.begin());
      continue;
    }
    const std::string_view prefix(name.data(), dot + 1);
    const auto others = std::ranges::stable_partition(
        fields, [&](const Field* field) { return field->name.starts_with(prefix); });
    parts.push_back(key + "{" + members({fields.begin(), others.begin()}, dot + 1) + "}");
    fields.erase(fields.begin(), others.begin());
  }
  return join(parts);
}

}  // namespace

void Result::add_series(std::string path, std::string axis, std::vector<double> values,
                        std::string units) {
  arrays.push_back(
      {std::move(path), {{std::move(axis), values.size()}}, std::move(values), std::move(units)});
}

const Value* Result::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &found->value;
}

std::string to_json(const Result& result) {
  const auto pair = [](const Field& each) {
    return to_json(each.name) + ": " + to_json(each.value);
  };
  std::vector<const Field*> fields;
  fields.reserve(result.fields.size());
  for (const Field& field : result.fields) fields.push_back(&field);
  return formatted(
      R"({{"run": {}, "task": "{}", "status": "{}", "message": {}, "seconds": {}, "settings": {{{}}}{}{}}})",
      result.run, result.task, name_of(result.status), to_json(result.message), result.seconds,
      join_each(result.settings, pair), fields.empty() ? "" : ", ", members(fields, 0));
}

}  // namespace hailpinn
