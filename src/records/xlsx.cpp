#include "records/xlsx.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <chrono>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"
#include "records/zipped_xml.hpp"

namespace hailpinn::records {
namespace {

// 28 for AB7, and 0 for no reference.
size_t column_number(std::string_view reference) {
  size_t number = 0;
  for (const char letter : reference.substr(0, 3)) {
    if (letter >= 'A' && letter <= 'Z') number = 26 * number + (letter - 'A' + 1);
  }
  return number;
}

bool is_built_in_date(size_t id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
         (id >= 50 && id <= 58);
}

// Letters in quotes, in brackets or after an escape are no codes: 0.00 "mm";[Red]-0.00.
bool is_date_format(std::string_view format) {
  const std::string code = lower(format);
  for (size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      const size_t close = std::min(code.find(c == '[' ? ']' : c, at + 1), code.size());
      if (c == '[' &&
          one_of(code.substr(at + 1, close - at - 1), {"h", "hh", "m", "mm", "s", "ss"}))
        return true;
      at = close;
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (std::string_view("ymdhs").find(c) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

// A date is stored as days since the workbook's epoch, and a clock time as a fraction of one.
std::string date_text(double serial, std::chrono::sys_days epoch) {
  using namespace std::chrono;
  constexpr int64_t kSecond = 1'000'000'000, kDay = 86400 * kSecond;
  const auto clock = [](int64_t time) {
    return formatted("{:02}:{:02}:{:02}.{:09}", time / kSecond / 3600, time / kSecond / 60 % 60,
                     time / kSecond % 60, time % kSecond);
  };
  if (serial < 366) return clock(std::llround(serial * kDay));
  // Such a number resolves a microsecond at best, so a time that near to a millisecond is on it.
  const double whole = std::floor(serial), milliseconds = (serial - whole) * 86400e3;
  const int64_t time = std::abs(milliseconds - std::round(milliseconds)) < 1e-3
                           ? std::llround(milliseconds) * 1'000'000
                           : std::llround(milliseconds * 1e3) * 1000;
  const year_month_day date(epoch + days(static_cast<int64_t>(whole) + time / kDay));
  return formatted("{:04}-{:02}-{:02}T{}", int(date.year()), unsigned(date.month()),
                   unsigned(date.day()), clock(time % kDay));
}

// Joins the runs of a text in several fonts, such as m/s and a raised 2, without phonetic hints.
class RichText {
 public:
  void open(const XmlTag& tag) { phonetic_ |= tag.name == "rPh"; }

  void close(std::string_view name, const std::string& text) {
    if (name == "rPh") phonetic_ = false;
    if (name == "t" && !phonetic_) text_ += boost::erase_all_copy(text, "_x000D_");
  }

  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  bool phonetic_ = false;
};

class XlsxReader {
 public:
  XlsxReader(const std::filesystem::path& path, const std::filesystem::path& file)
      : archive_(path, file) {}

  std::vector<Sheet> read() {
    std::vector<std::pair<std::string, std::string>> listed;  // the name and link of each sheet
    const bool workbook = archive_.read("xl/workbook.xml", [&](const XmlTag& tag) {
      if (tag.name == "sheet") listed.emplace_back(tag["name"], tag["id"]);
      if (tag.name == "workbookPr" && one_of(tag["date1904"], {"1", "true"})) {
        epoch_ = std::chrono::year(1904) / 1 / 1;
      }
    });
    if (!workbook) return {};
    std::map<std::string, std::string> parts;
    std::string strings, styles;
    read_part("xl/_rels/workbook.xml.rels", [&](const XmlTag& tag) {
      const std::string target(tag["Target"]);
      const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      parts[std::string(tag["Id"])] = part;
      if (tag["Type"].ends_with("/sharedStrings")) strings = part;
      if (tag["Type"].ends_with("/styles")) styles = part;
    });
    if (!strings.empty()) read_strings(strings);
    if (!styles.empty()) read_styles(styles);
    std::vector<Sheet> sheets;
    sheets.reserve(listed.size());
    for (const auto& [name, link] : listed) sheets.push_back({name, read_cells(parts[link])});
    return sheets;
  }

 private:
  void read_part(const std::string& part, const ZippedXml::Open& open,
                 const ZippedXml::Close& close = {}) {
    if (!archive_.read(part, open, close)) archive_.damaged(cite(part) + " is missing");
  }

  // Some writers link the part even if they have no strings for it.
  void read_strings(const std::string& part) {
    RichText rich;
    archive_.read(
        part, [&](const XmlTag& tag) { rich.open(tag); },
        [&](std::string_view name, const std::string& text) {
          rich.close(name, text);
          if (name == "si") strings_.push_back(rich.take());
        });
  }

  void read_styles(const std::string& part) {
    std::map<size_t, bool> custom;
    bool of_cells = false;
    read_part(
        part,
        [&](const XmlTag& tag) {
          const auto id = integer_of<size_t>(tag["numFmtId"]);
          if (tag.name == "numFmt") custom.emplace(id, is_date_format(tag["formatCode"]));
          if (tag.name == "cellXfs") of_cells = true;
          if (tag.name == "xf" && of_cells)
            dated_.push_back(custom.contains(id) ? custom[id] : is_built_in_date(id));
        },
        [&](std::string_view name, const std::string&) { of_cells &= name != "cellXfs"; });
  }

  struct Stored {
    std::string type, value;
    size_t style = 0;
    bool formula = false;
  };

  std::string text_of(const Stored& cell) const {
    if (cell.value.empty()) {
      return cell.formula && cell.type != "str" ? "#VALUE! (a formula that was never calculated)"
                                                : "";
    }
    if (cell.type == "b") return cell.value == "0" ? "FALSE" : "TRUE";
    if (cell.type == "s") {
      const size_t index = integer_of(cell.value, strings_.size());
      if (index >= strings_.size()) archive_.damaged("a cell refers to a text that is missing");
      return strings_[index];
    }
    constexpr double kYear10000 = 2958466;
    double serial = 0;
    const bool date = one_of(cell.type, {"", "n"}) && cell.style < dated_.size() &&
                      dated_[cell.style] && NumberReader().read(cell.value, serial) == Cell::number;
    if (!date) return cell.value;
    // As a plain number, its days would be taken for seconds.
    return serial >= 0 && serial < kYear10000 ? date_text(serial, epoch_)
                                              : "#NUM! (a date out of range)";
  }

  std::vector<SheetCell> read_cells(const std::string& part) {
    std::vector<SheetCell> cells;
    size_t row = 0, column = 0;
    Stored stored;
    RichText rich;
    // A row or cell without a reference follows the one before.
    const auto advance = [&](size_t& place, size_t stated) {
      if (stated != 0 && stated <= place) archive_.damaged(cite(part) + " has cells out of order");
      place = stated != 0 ? stated : place + 1;
    };
    const auto open = [&](const XmlTag& tag) {
      rich.open(tag);
      if (tag.name == "row") {
        advance(row, integer_of<size_t>(tag["r"]));
        column = 0;
      } else if (tag.name == "c") {
        advance(column, column_number(tag["r"]));
        stored = {.type = std::string(tag["t"]), .style = integer_of<size_t>(tag["s"])};
      } else if (tag.name == "f") {
        stored.formula = true;
      }
    };
    read_part(part, open, [&](std::string_view name, const std::string& text) {
      rich.close(name, text);
      if (name == "v") stored.value = text;
      if (name == "is") stored.value = rich.take();
      if (name != "c") return;
      if (std::string shown = text_of(stored); !shown.empty())
        cells.push_back({row, column, std::move(shown)});
    });
    return cells;
  }

  ZippedXml archive_;
  std::chrono::sys_days epoch_ = std::chrono::year(1899) / 12 / 30;
  std::vector<std::string> strings_;
  std::vector<bool> dated_;  // by style
};

}  // namespace

std::vector<Sheet> read_sheets(const std::filesystem::path& path,
                               const std::filesystem::path& file) {
  return XlsxReader(path, file).read();
}

}  // namespace hailpinn::records
