#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hailpinn {

// ASCII lower case.
std::string lower(std::string_view text);

std::string join(std::span<const std::string> words, std::string_view separator = ", ");

// Of the text that `show` gives for each item.
template <class Items, class Show>
std::string join_each(const Items& items, Show show, std::string_view separator = ", ") {
  std::string text;
  for (int i = 0; const auto& item : items)
    text.append(i++ > 0 ? separator : "").append(show(item));
  return text;
}

// The candidate with the fewest typing errors from `word`, or "" if there are no candidates.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

// Without case, hyphens, underscores and spaces: "Belt_Mass" can only mean "belt-mass".
std::string plain_word(std::string_view word);

}  // namespace hailpinn
