#include "base/text.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace hailpinn {
namespace {

// Edit distance in which swapping two neighbours counts as one error.
size_t typing_errors(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string result;
  for (const auto& word : words) {
    if (&word != words.data()) result += separator;
    result += word;
  }
  return result;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr size_t kLongest = 100;  // keeps the cost bounded on absurd names
  const std::string typed = lower(word.substr(0, kLongest));
  const auto best = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return typing_errors(typed, lower(candidate.substr(0, kLongest)));
  });
  return best == candidates.end() ? "" : *best;
}

std::string plain_word(std::string_view word) {
  std::string letters = lower(word);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

}  // namespace hailpinn
