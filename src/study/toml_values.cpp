#include "study/toml_values.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace hailpinn {
namespace {

class Converter {
 public:
  Converter(const Key& key, const Origin& origin) : key_(key), origin_(origin) {}

  [[nodiscard]] Value convert(const toml::node& node) const {
    switch (key_.type) {
      case Type::flag:
        if (!node.is_boolean()) refuse(node);
        return node.as_boolean()->get();
      case Type::integer:
        return whole(node);
      case Type::estimable:
        if (node.is_boolean()) return node.as_boolean()->get();
        [[fallthrough]];
      case Type::number:
      case Type::measured:
        return number(node);
      case Type::words:
        return list(node, &Converter::word);
      case Type::text:
        return node.is_integer() ? std::to_string(node.as_integer()->get()) : text(node);
      case Type::path:
        return path(node);
      case Type::paths:
        return list(node, &Converter::path);
      case Type::choice:
        return choice(node);
      case Type::pair:
      case Type::pairs:
        return node.is_string() && !key_.choices.empty() ? Value(choice(node)) : pairs(node);
      case Type::names:
      case Type::choices:
        return list(node, &Converter::choice);
      case Type::interval:
        return range(node);
      case Type::speeds:
        if (node.is_table()) return range(node);
        [[fallthrough]];
      case Type::numbers:
        break;
    }
    return node.is_array() ? Value(list(node, &Converter::number)) : number(node);
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, const std::string& hint = "") const {
    std::ostringstream shown;
    if (node.is_table()) {
      shown << "this table";
    } else if (node.is_array()) {
      shown << "this list";  // the library's way of wrapping one is undefined for small numbers
    } else {
      node.visit([&](const auto& value) {
        if constexpr (toml::is_value<decltype(value)>) shown << value;
      });
    }
    refuse_at(node, origin_,
              formatted("{} must be {}, not {:.60}{}", key_.name, key_.rule(), shown.str(), hint));
  }

  [[nodiscard]] double number(const toml::node& node) const {
    if (!node.is_number()) {
      refuse(node, node.is_array() ? "; to try several values, list them under [sweep]" : "");
    }
    const double value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                           : node.as_floating_point()->get();
    const Limits& limits = key_.limits;
    const bool inside =
        value <= limits.high && (limits.above ? value > limits.low : value >= limits.low);
    if (!inside || (std::isinf(value) && key_.type != Type::interval)) refuse(node);
    return value;
  }

  [[nodiscard]] int64_t whole(const toml::node& node) const {
    const double value = number(node);
    if (node.is_integer()) return node.as_integer()->get();
    if (value != std::round(value) || std::abs(value) > 0x1p53) refuse(node);
    return static_cast<int64_t>(value);
  }

  [[nodiscard]] std::string text(const toml::node& node) const {
    if (!node.is_string() || node.as_string()->get().empty()) refuse(node);
    return node.as_string()->get();
  }

  [[nodiscard]] std::string word(const toml::node& node) const { return lower(text(node)); }

  [[nodiscard]] std::string path(const toml::node& node) const {
    return std::filesystem::absolute(origin_.folder / text(node)).string();
  }

  [[nodiscard]] std::string choice(const toml::node& node) const {
    const std::string word = text(node);
    const auto found = std::ranges::find(key_.choices, plain_word(word), plain_word);
    if (found == key_.choices.end()) {
      refuse(node, formatted("; did you mean \"{}\"?", nearest(word, key_.choices)));
    }
    return *found;
  }

  template <class T>
  std::vector<T> list(const toml::node& node, T (Converter::*read)(const toml::node&) const) const {
    if (!node.is_array()) return {(this->*read)(node)};
    std::vector<T> all;
    for (const toml::node& item : *node.as_array()) {
      all.push_back((this->*read)(item));
      if ((key_.type == Type::names || key_.type == Type::words) &&
          std::ranges::count(all, all.back()) > 1)
        refuse_at(item, origin_, formatted("{} lists \"{}\" twice", key_.name, all.back()));
    }
    if (all.empty()) refuse(node);
    return all;
  }

  [[nodiscard]] std::vector<double> pairs(const toml::node& node) const {
    if (!node.is_array()) refuse(node);
    const bool nested =
        key_.type == Type::pairs && node.as_array()->is_homogeneous(toml::node_type::array);
    std::vector<double> all;
    for (const toml::node& item : *node.as_array()) {
      if (item.is_array() != nested || (nested && item.as_array()->size() != 2)) refuse(item);
      all.append_range(list(item, &Converter::number));
    }
    if (all.empty() || all.size() % 2 != 0 || (key_.type == Type::pair && all.size() > 2))
      refuse(node);
    return all;
  }

  [[nodiscard]] Range range(const toml::node& node) const {
    const toml::node *from = nullptr, *to = nullptr;
    if (const auto* pair = node.as_array(); pair && pair->size() == 2) {
      from = pair->get(0);
      to = pair->get(1);
    } else if (const auto* table = node.as_table(); table && table->size() == 2) {
      for (const auto& [name, end] : entries(*table, "")) {
        if (name == "from") from = end;
        if (name == "to") to = end;
      }
    }
    if (!from || !to) refuse(node);
    const Range result{number(*from), number(*to)};
    if (result.from > result.to) {
      refuse_at(node, origin_,
                formatted("{} must run from low to high, not from {} to {}", key_.name, result.from,
                          result.to));
    }
    return result;
  }

  const Key& key_;
  const Origin& origin_;
};

std::string nearest_key(const KeyTable& keys, const std::string& name) {
  std::vector<std::string> all;
  const std::string leaf = name.substr(name.rfind('.') + 1);
  for (const Key& key : keys.all()) {
    // The right word in the wrong table is as common as a wrong letter.
    if (key.name == leaf || key.name.ends_with("." + leaf)) return key.name;
    all.push_back(key.name);
  }
  return nearest(name, all);
}

bool is_table_name(const KeyTable& keys, const std::string& name) {
  const std::string prefix = name + ".";
  return std::ranges::any_of(keys.all(),
                             [&](const Key& key) { return key.name.starts_with(prefix); });
}

// `offset` may be one number, or a table of them, and a speed a range or a value with its sd.
bool holds_keys(const KeyTable& keys, const Key& key, const toml::table& table) {
  const auto of_doubt = [](const auto& entry) {
    return entry.first == "value" || entry.first == "sd";
  };
  if (key.type == Type::speeds) return std::ranges::any_of(entries(table, ""), of_doubt);
  return is_table_name(keys, key.name) ||
         (key.type == Type::measured && std::ranges::any_of(entries(table, ""), of_doubt));
}

}  // namespace

std::string place_of(const toml::node& node, const Origin& origin) {
  return origin.has_lines ? formatted("{}:{}", origin.source, node.source().begin.line)
                          : origin.source;
}

void refuse_at(const toml::node& node, const Origin& origin, std::string_view rule) {
  throw InputError(formatted("{}: {}", place_of(node, origin), rule));
}

Entries entries(const toml::table& table, const std::string& prefix) {
  Entries list;
  for (const auto& [key, node] : table) {
    list.emplace_back((prefix.empty() ? "" : prefix + ".") + lower(key.str()), &node);
  }
  std::ranges::stable_sort(list, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return list;
}

void collect(const toml::node& node, const std::string& name, const Origin& origin,
             Settings& into) {
  const KeyTable& keys = *into.keys;
  const Key* key = keys.find(name);
  const std::string parent = name.substr(0, name.rfind('.'));
  if (!key && name.ends_with(".value") && keys.find(parent + ".sd"))
    return collect(node, parent, origin, into);
  if (key && !(node.is_table() && holds_keys(keys, *key, *node.as_table()))) {
    Key own = *key;
    own.name = key->shown(name);
    const auto [old, fresh] =
        into.given.try_emplace(name, Converter(own, origin).convert(node), place_of(node, origin));
    if (!fresh)
      refuse_at(node, origin, formatted("{} is already set at {}", name, old->second.place));
  } else if (std::ranges::contains(kLists, name) && node.is_array() &&
             (node.is_array_of_tables() || (name != "record" && node.as_array()->empty()))) {
    constexpr size_t kMostEntries = 100'000;  // KeyTable::find() takes five digits
    if (node.as_array()->size() > kMostEntries) {
      refuse_at(node, origin,
                formatted("a study may have at most {} {}", kMostEntries,
                          name == "record" ? "records" : "entries in " + name));
    }
    if (name != "record") into.whole.insert(name);
    int index = 0;
    for (const toml::node& entry : *node.as_array()) {
      collect(entry, formatted("{}.{}", name, index++), origin, into);
      if (entry.as_table()->empty())
        refuse_at(
            entry, origin,
            formatted("this [[{}]] is empty{}", name, name == "record" ? "; it needs a file" : ""));
    }
  } else if (const auto* table = node.as_table()) {
    for (const auto& [inner, child] : entries(*table, name)) collect(*child, inner, origin, into);
  } else if (is_table_name(keys, name)) {
    const bool listed = name != "record" && std::ranges::contains(kLists, name);
    refuse_at(node, origin,
              listed ? formatted("{0} must be a list of tables, such as [[{0}]]", name)
                     : formatted("{0} must be a table, such as [{0}]", name));
  } else {
    // An entry's number is ours, not the user's.
    const std::string typed = unnumbered(name);
    refuse_at(
        node, origin,
        formatted("unknown key \"{:.80}\"; did you mean \"{}\"?", typed, nearest_key(keys, typed)));
  }
}

}  // namespace hailpinn
