#include "records/text_header.hpp"

#include "records/columns.hpp"
#include "records/formats.hpp"

namespace hailpinn::records {
namespace {

using Cells = std::vector<std::string_view>;

// Between blanks, "Time (s)  X (mm)" falls into more cells than there are columns.
Cells heading_cells(const Row& row, const TextLayout& layout) {
  if (layout.separator != ' ') return row.cells;
  // A date and a clock time fall into two cells under one name.
  if (const auto& stamps = layout.stamps;
      stamps.size() == 2 && stamps[1] == stamps[0] + 1 && row.cells.size() + 1 == layout.extent) {
    Cells cells = row.cells;
    cells.insert(cells.begin() + static_cast<ptrdiff_t>(stamps[0]), "date");
    return cells;
  }
  if (row.cells.size() <= layout.extent) return row.cells;
  const auto joined = [&](auto continues) {
    Cells cells;
    for (const auto cell : row.cells) {
      if (cells.empty() || cell.empty() || cells.back().empty() || !continues(cells.back(), cell)) {
        cells.push_back(cell);
      } else {
        cells.back() = {cells.back().begin(), cell.end()};
      }
    }
    return cells;
  };
  Cells by_units = joined([](std::string_view before, std::string_view cell) {
    return cell[0] == '(' || cell[0] == '[' || cell == "/" || before.ends_with('/') ||
           std::ranges::count(before, '(') > std::ranges::count(before, ')') ||
           std::ranges::count(before, '[') > std::ranges::count(before, ']');
  });
  if (by_units.size() == layout.extent) return by_units;
  return joined([](std::string_view before, std::string_view cell) {
    return before.end() + 1 == cell.begin() && *before.end() == ' ';
  });
}

bool could_be_names(const Row& row, const TextLayout& layout) {
  const Cells cells = heading_cells(row, layout);
  if (cells.size() < layout.width()) return false;
  if (layout.separator == ' ' && cells.size() != layout.extent) return false;
  size_t named = 0;
  for (const size_t i : layout.numeric) {
    // A short number is a channel; any other is the value of a setting.
    if (classify(cells[i]) == Cell::number && (cells[i].size() > 2 || is_known_setting(cells[0]))) {
      return false;
    }
    named += cells[i].empty() ? 0 : 1;
  }
  return 2 * named >= layout.numeric.size();
}

// The share of units among the cells over the numbers.
double share_of_units(const Row& row, const TextLayout& layout) {
  double cells = 0, units = 0;
  for (const size_t i : layout.numeric) {
    if (row.kind(i) == Cell::missing) continue;
    const std::string_view cell = row.cells[i];
    const auto unit = parse_unit(cell);
    if (!unit && quantity_of_name(split_label(cell).stem) == Quantity::time) return 0;
    ++cells;
    if ((unit && cell != "v" && row.kind(i) == Cell::text) || cell[0] == '[' || cell[0] == '(') {
      ++units;
    }
  }
  return units / std::max(cells, 1.0);
}

struct Headings {
  const Row* names = nullptr;
  const Row* units = nullptr;
};

// The names are the lowest row, or the one over a row of units.
Headings headings_among(const std::vector<const Row*>& upwards, const TextLayout& layout) {
  const auto names = [&](size_t i) {
    return i < upwards.size() && could_be_names(*upwards[i], layout);
  };
  const auto units = [&](size_t i) {
    return i < upwards.size() ? share_of_units(*upwards[i], layout) : 0;
  };
  if (units(0) > 0 && names(1) &&
      (units(0) >= 0.5 || classify(upwards[0]->cells[0]) != Cell::text ||
       parse_unit(upwards[0]->cells[0]))) {
    return {upwards[1], upwards[0]};
  }
  const bool units_above = units(1) == 1 && upwards[1]->cells.size() >= layout.width() &&
                           !is_known_setting(upwards[1]->cells[0]);
  if (units_above && names(2)) return {upwards[2], upwards[1]};
  if (names(0)) return {upwards[0], units_above ? upwards[1] : nullptr};
  return {};
}

// Comments are read as headings only where the plain rows have none.
Headings find_headings(const TextLayout& layout) {
  std::vector<const Row*> upwards;
  for (const Row& row : layout.above) {
    const bool rule = row.line.text.find_first_not_of("-=_*+|,; \t") == std::string_view::npos;
    if (!rule) upwards.push_back(&row);
  }
  std::ranges::reverse(upwards);
  std::vector<const Row*> plain = upwards;
  std::erase_if(plain, [](const Row* row) { return row->comment; });
  const Headings headings = headings_among(plain, layout);
  return headings.names ? headings : headings_among(upwards, layout);
}

// From "key: value", "key = value" or the first `cells` cells.
HeaderSetting setting_of(const Row& row, size_t cells, const TextLayout& layout) {
  const std::string_view text = row.line.text;
  // Over a single column, a setting may have a separator that the data do not show.
  const size_t sign = std::min(
      text.find_first_of(":="),
      layout.separator == ' ' && layout.width() == 1 ? text.find_first_of(",;\t") : text.size());
  if (cells == row.cells.size() && sign < text.size()) {
    const std::string_view key = trim(text.substr(0, sign), " \t\"");
    const std::string_view value = trim(text.substr(sign + 1), " \t,;\"");
    if (is_known_setting(key)) return {std::string(key), {std::string(value)}, row.line.number};
  }
  HeaderSetting setting{.key = std::string(row.cells[0]), .line = row.line.number};
  for (size_t i = 1; i < std::min(cells, row.extent()); ++i) {
    setting.values.emplace_back(row.cells[i]);
  }
  while (!setting.values.empty() && setting.values.back().empty()) setting.values.pop_back();
  return setting;
}

// "CH1:V CH2:mV" is a value for each channel.
void drop_channel_names(HeaderSetting& setting) {
  std::vector<std::string> values;
  for (const std::string_view value : setting.values) {
    if (!value.starts_with("CH") || value.find(':') == std::string_view::npos) return;
    for (size_t colon = value.find(':'); colon < value.size(); colon = value.find(':', colon + 1)) {
      const std::string_view rest = trim(value.substr(colon + 1));
      values.emplace_back(rest.substr(0, rest.find(' ')));
    }
  }
  setting.values = std::move(values);
}

void refuse_short_names(const std::filesystem::path& path, const TextLayout& layout) {
  if (layout.above.empty()) return;
  const Row& row = layout.above.back();
  const size_t names = std::ranges::count(row.kinds, Cell::text);
  if (row.comment || layout.separator == ' ' || names < 2 || names != row.extent() ||
      names >= layout.width() || is_known_setting(row.cells[0])) {
    return;
  }
  refuse(path, row.line.number, "{} names for rows of up to {} cells; name every column{}", names,
         layout.width(),
         layout.separator == ','
             ? ", and put no decimal or thousands commas in numbers that commas separate"
             : "");
}

}  // namespace

TextHeader read_header(const std::filesystem::path& path, const TextLayout& layout) {
  TextHeader header;
  const auto [names_row, units_row] = find_headings(layout);
  for (const Row& row : layout.above) {
    if (&row == names_row || &row == units_row) continue;
    header.settings.push_back(setting_of(row, row.cells.size(), layout));
  }

  Cells names;
  if (names_row) {
    header.names_line = names_row->line.number;
    names = heading_cells(*names_row, layout);
  } else if (layout.beside > 1 && layout.block[0].kind(0) == Cell::text) {
    header.first_cell = layout.beside;
    for (const Row& row : layout.block) {
      if (row.kind(0) == Cell::text)
        header.settings.push_back(setting_of(row, layout.beside, layout));
    }
  } else {
    refuse_short_names(path, layout);
  }
  // Over no data, a name over a number is a setting.
  for (size_t i = 0; units_row && i < names.size(); ++i) {
    if (units_row->kind(i) != Cell::number || std::ranges::binary_search(layout.numeric, i))
      continue;
    header.settings.push_back(
        {std::string(names[i]), {std::string(units_row->cells[i])}, units_row->line.number});
    names[i] = {};
  }
  // So is "tInc = 1e-6" among the names.
  for (size_t i = layout.width(); i < names.size(); ++i) {
    const size_t sign = names[i].find('=');
    if (sign == std::string_view::npos) continue;
    header.settings.push_back({std::string(trim(names[i].substr(0, sign))),
                               {std::string(trim(names[i].substr(sign + 1)))},
                               header.names_line});
    names[i] = {};
  }
  for (HeaderSetting& setting : header.settings) {
    setting.printed = true;
    drop_channel_names(setting);
  }
  while (!names.empty() && names.back().empty()) names.pop_back();

  names.resize(std::max(names.size(), layout.extent) - header.first_cell);
  check_size(path, names.size(), 0);
  for (size_t i = 0; i < names.size(); ++i) header.columns.push_back(named_column(names[i], i));
  if (units_row) {
    header.units_line = units_row->line.number;
    for (size_t i = 0; i < std::min(names.size(), units_row->cells.size()); ++i) {
      if (units_row->cells[i] == "Value") continue;  // Siglent's word for any unit
      state_unit(header.columns[i], units_row->cells[i], place(path, header.units_line));
    }
  }
  return header;
}

}  // namespace hailpinn::records
