#pragma once

// One block of numbers with its header, which is all of most text files.

#include "records/settings.hpp"
#include "records/text_layout.hpp"

namespace hailpinn::records {

struct TextBlock {
  Table table;
  std::vector<HeaderSetting> settings;
};

TextBlock read_block(const std::filesystem::path& path, const TextPart& part);

}  // namespace hailpinn::records
