// Universal File Format: each dataset 58 or 58b that is a time history becomes a column.

#include <array>
#include <bit>
#include <charconv>

#include "base/format.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"
#include "records/encoding.hpp"
#include "records/formats.hpp"
#include "records/uff_units.hpp"

namespace hailpinn::records {
namespace {

std::string_view field(std::string_view line, size_t from, size_t size) {
  const std::string_view text = trim(line.substr(std::min(from, line.size()), size));
  return key_of(text) == "none" ? "" : text;
}

// Widths count bytes, so a field is cut out before it is decoded.
std::string words(const Line& line, size_t from, size_t size) {
  return to_utf8(field(line.text, from, size));
}

int integer(const Line& line, size_t from, size_t size) {
  return integer_of(field(line.text, from, size));
}

// From record 8 or 9.
UffAxis axis_of(const Line& line) {
  return {integer(line, 0, 10), integer(line, 10, 5), integer(line, 15, 5), words(line, 26, 20),
          words(line, 47, std::string_view::npos)};
}

bool is_delimiter(std::string_view line) {
  return line.starts_with("    -1") && trim(line) == "-1";
}

template <class Float>
double decode(std::string_view bytes, std::endian order) {
  std::array<char, sizeof(Float)> raw{};
  std::ranges::copy(bytes, raw.begin());
  if (order != std::endian::native) std::ranges::reverse(raw);
  return std::bit_cast<Float>(raw);
}

class UffReader {
 public:
  UffReader(const std::filesystem::path& path, std::string_view bytes)
      : table_{.path = path}, lines_(path, bytes) {}

  Table read() {
    while (const auto line = lines_.next()) {
      if (!is_delimiter(line->text)) continue;
      const Line type = next();
      const std::string_view number = field(type.text, 0, 6);
      if (number == "58") {
        read_function(type);
      } else if (number == "164") {
        read_system();
      } else {
        read_to_end([](const Line&) {});
      }
    }
    if (table_.columns.empty()) {
      refuse(table_.path, 0,
             "no time history in a dataset 58 ({} of another kind, such as a spectrum or frequency "
             "response); a record is a real time series",
             others_);
    }
    for (size_t i = 0; i < ordinates_.size(); ++i) {
      // Functions above the first dataset 164 are in its units too.
      const UffSystem system = systems_.empty() ? UffSystem{} : systems_[ordinates_[i].second];
      label_column(ordinates_[i].first, system, i, table_.columns[i]);
    }
    table_.layout = "Universal File Format, dataset 58";
    if (others_ > 0) table_.layout += formatted("; {} left out as no time history", others_);
    if (!times_.empty()) {
      table_.columns.insert(table_.columns.begin(), named_column("time_s", 0))->values = times_;
    }
    return std::move(table_);
  }

 private:
  Line next() {
    const auto line = lines_.next();
    if (!line) refuse(table_.path, 0, "the file is cut off: its last dataset has no closing -1");
    return *line;
  }

  void read_to_end(auto use) {
    for (Line line = next(); !is_delimiter(line.text); line = next()) use(line);
  }

  // Fields of fixed width may touch, as in 1.0E+00-2.0E+00, so blanks cannot part them.
  void append_numbers(const Line& line, std::vector<double>& numbers) const {
    std::string text(line.text);
    std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'E');
    for (size_t at = 0; (at = text.find_first_not_of(" +", at)) != std::string::npos;) {
      const auto [end, error] =
          std::from_chars(&text[at], text.data() + text.size(), numbers.emplace_back());
      if (error != std::errc()) {
        refuse(table_.path, line.number, cite(line.text.substr(at)) + " is not a number");
      }
      at = end - text.data();
    }
  }

  std::vector<double> numbers_of(const Line& line, size_t fewest) const {
    std::vector<double> numbers;
    append_numbers(line, numbers);
    if (numbers.size() < fewest)
      refuse(table_.path, line.number, "this header line needs {} numbers", fewest);
    return numbers;
  }

  size_t count_of(double number, const Line& line) const {
    if (!(number >= 0 && number <= kMostFileBytes))
      refuse(table_.path, line.number, "the count {} is out of range", number);
    return static_cast<size_t>(number);
  }

  void read_system() {
    const int code = integer(next(), 0, 10);
    std::vector<double> factors;
    read_to_end([&](const Line& line) { append_numbers(line, factors); });
    systems_.push_back(uff_system(code, factors));
  }

  std::vector<double> read_binary(const Line& type, bool single, bool even, double count) {
    // Byte order, number format, header lines, bytes.
    const auto form = numbers_of({type.text.substr(7), type.number}, 4);
    if (form[1] != 2)
      refuse(table_.path, type.number, "binary numbers must be IEEE 754 (format 2)");
    const auto order = form[0] == 1 ? std::endian::little : std::endian::big;
    const std::string_view bytes = lines_.take(count_of(form[3], type));
    // The standard keeps an abscissa in single precision, but some writers follow the ordinate.
    const size_t ordinate = single ? 4 : 8;
    const size_t abscissa = even || form[3] >= 16 * count ? ordinate : 4;
    check_size(table_.path, 1, bytes.size() / ordinate);
    std::vector<double> numbers;
    for (size_t at = 0, size = abscissa; at + size <= bytes.size();) {
      const std::string_view one = bytes.substr(at, size);
      numbers.push_back(size == 4 ? decode<float>(one, order) : decode<double>(one, order));
      at += size;
      size = numbers.size() % 2 == 0 ? abscissa : ordinate;
    }
    return numbers;
  }

  void read_function(const Line& type) {
    std::array<Line, 11> header;
    for (Line& line : header) line = next();
    const Line &sampling = header[6], &abscissa = header[7], &ordinate = header[8];
    // Number type, count, even spacing, start, step.
    const auto form = numbers_of(sampling, 5);
    const bool binary = field(type.text, 6, 1) == "b", even = form[2] == 1;
    std::vector<double> numbers;
    if (binary) numbers = read_binary(type, form[0] == 2 || form[0] == 5, even, form[1]);
    read_to_end([&](const Line& line) {
      if (!binary) append_numbers(line, numbers);
    });

    const auto time = parse_unit(stated_unit(axis_of(abscissa)));
    const bool timed = one_of(field(header[5].text, 0, 5), {"0", "1"}) &&
                       one_of(field(abscissa.text, 0, 10), {"0", "1", "17"}) &&
                       (time == Unit{} || (time && time->quantity == Quantity::time));
    if (!timed || (form[0] != 2 && form[0] != 4)) {
      ++others_;
      return;
    }
    const size_t count = count_of(form[1], sampling), stride = even ? 1 : 2;
    // Some writers fill the last line up with zeros.
    constexpr size_t kNumbersInLine = 6;
    while (numbers.size() > count * stride && numbers.size() < count * stride + kNumbersInLine &&
           numbers.back() == 0) {
      numbers.pop_back();
    }
    if (count == 0 || numbers.size() != count * stride) {
      refuse(table_.path, sampling.number,
             "the header states {} samples, and the dataset holds {}; export it again", count,
             numbers.size() / stride);
    }
    check_size(table_.path, table_.columns.size() + 1, count);

    Column column;
    std::vector<double> times;
    for (size_t i = 0; i < count; ++i) {
      if (!even) times.push_back(numbers[2 * i] * time->factor);
      column.values.push_back(numbers[stride * (i + 1) - 1]);
    }
    std::optional<TimeBase> base;
    if (even && form[4] > 0) base = {form[3] * time->factor, form[4] * time->factor};
    if (!table_.columns.empty() &&
        (count != table_.rows() || times != times_ || base != table_.time_base)) {
      refuse(table_.path, sampling.number,
             "this time history has other times than the first; export each to its own file");
    }
    times_ = std::move(times);
    table_.time_base = base;
    table_.columns.push_back(std::move(column));
    ordinates_.push_back({{words(header[0], 0, 80), integer(header[5], 51, 4), axis_of(ordinate)},
                          std::max<size_t>(systems_.size(), 1) - 1});
  }

  Table table_;
  Lines lines_;
  std::vector<double> times_;  // where they are uneven
  size_t others_ = 0;
  std::vector<UffSystem> systems_;
  std::vector<std::pair<UffOrdinate, size_t>> ordinates_;  // of each column, with its system
};

}  // namespace

bool is_uff(std::string_view bytes) {
  // The delimiter alone could be the first of a column of numbers, so a dataset type must follow,
  // and then text.
  Lines lines({}, trim(bytes, "\r\n"));
  const auto delimiter = lines.next(), type = lines.next();
  return type && is_delimiter(delimiter->text) &&
         classify(field(type->text, 0, 6)) == Cell::number &&
         bytes.find_first_not_of(" \r\n-.0123456789") != std::string_view::npos;
}

Table read_uff(const std::filesystem::path& path, std::string_view bytes) {
  return UffReader(path, bytes).read();
}

}  // namespace hailpinn::records
