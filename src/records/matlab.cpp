// MATLAB files of versions 4 to 7, through matio: arrays, and those in structs and cells.

#include <matio.h>

#include <boost/endian/conversion.hpp>
#include <highfive/H5Utility.hpp>
#include <map>
#include <memory>

#include "records/cells.hpp"
#include "records/encoding.hpp"
#include "records/formats.hpp"
#include "records/gzip.hpp"
#include "records/hdf5_guard.hpp"
#include "records/variables.hpp"

namespace hailpinn::records {
namespace {

constexpr size_t kHeaderBytes = 128;

uint32_t word_at(std::string_view bytes, size_t at, bool big_endian) {
  const auto* word = reinterpret_cast<const unsigned char*>(&bytes[at]);
  return big_endian ? boost::endian::load_big_u32(word) : boost::endian::load_little_u32(word);
}

// The header ends in the version and the mark of the byte order.
bool is_version_5(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.size() >= kHeaderBytes &&
         one_of(bytes.substr(kHeaderBytes - 4, 4), {"\0\x01IM"sv, "\x01\0MI"sv});
}

// It has no signature, but begins with a type, two sides, a flag and a name of stated length.
bool is_version_4(std::string_view bytes) {
  return bytes.size() > 20 && std::ranges::any_of(std::array{false, true}, [&](bool big) {
           const uint32_t type = word_at(bytes, 0, big) - (big ? 1000 : 0),
                          letters = word_at(bytes, 16, big);
           return type <= 52 && type % 10 <= 2 && word_at(bytes, 12, big) <= 1 && letters > 1 &&
                  letters <= 64 && bytes.find('\0', 20) == 19 + letters;
         });
}

// matio passes over a cut and a wrong checksum. Returns the size of the variables, unpacked.
size_t check_elements(const std::filesystem::path& path, std::string_view bytes) {
  const bool big = bytes[kHeaderBytes - 1] == 'I';
  size_t unpacked = 0;
  for (size_t at = kHeaderBytes; at < bytes.size();) {
    const size_t size = at + 8 <= bytes.size() ? word_at(bytes, at + 4, big) : 0;
    if (at + 8 + size > bytes.size())
      refuse(path, 0, "the MATLAB file is cut off; copy or save it again");
    if (word_at(bytes, at, big) == MAT_T_COMPRESSED) {
      inflate_all(path, bytes.substr(at + 8, size), [&](std::string_view block) {
        check_unpacked(path, at + size, unpacked += block.size());
      });
    }
    at += 8 + size;
  }
  return unpacked;
}

template <class Number>
std::vector<double> widened(const matvar_t& array) {
  const auto* first = static_cast<const Number*>(array.data);
  const size_t count = array.nbytes / sizeof(Number);
  return {first, first + count};
}

std::vector<double> numbers_of(const matvar_t& array) {
  static const std::map<matio_types, decltype(&widened<double>)> readers{
      {MAT_T_DOUBLE, widened<double>}, {MAT_T_SINGLE, widened<float>},
      {MAT_T_INT8, widened<int8_t>},   {MAT_T_UINT8, widened<uint8_t>},
      {MAT_T_INT16, widened<int16_t>}, {MAT_T_UINT16, widened<uint16_t>},
      {MAT_T_INT32, widened<int32_t>}, {MAT_T_UINT32, widened<uint32_t>},
      {MAT_T_INT64, widened<int64_t>}, {MAT_T_UINT64, widened<uint64_t>}};
  if (!array.data || !readers.contains(array.data_type)) return {};
  return readers.at(array.data_type)(array);
}

// The rows of an array of letters, which is stored by columns.
std::vector<std::string> texts_of(const matvar_t& array) {
  if (!array.data || array.nbytes == 0) return {""};
  const std::string_view bytes(static_cast<const char*>(array.data), array.nbytes);
  const bool wide = array.data_type == MAT_T_UINT16 || array.data_type == MAT_T_UTF16;
  const std::string letters = wide ? from_utf16(bytes, std::endian::native) : to_utf8(bytes);
  std::vector<std::string> rows(std::clamp<size_t>(array.dims[0], 1, kMostColumns));
  size_t count = 0;
  for (const char byte : letters) {
    if ((byte & 0xC0) != 0x80) ++count;  // a letter begins
    rows[(count - 1) % rows.size()] += byte;
  }
  for (std::string& row : rows) row = std::string(trim(row));
  return rows;
}

// matio reports through one function for the whole program, and often carries on.
thread_local std::string complaint;

void note_complaint(int level, const char* message) {
  if (level <= (MATIO_LOG_LEVEL_CRITICAL) && complaint.empty()) complaint = message;
}

class MatlabReader {
 public:
  MatlabReader(const std::filesystem::path& path, const std::filesystem::path& file) : path_(path) {
    // Setting matio's log replaces that of HDF5, and this puts it back.
    const HighFive::SilenceHDF5 quiet;
    Mat_LogInitFunc("matio", note_complaint);
    complaint.clear();
    const std::unique_ptr<mat_t, int (*)(mat_t*)> opened(Mat_Open(file.c_str(), MAT_ACC_RDONLY),
                                                         Mat_Close);
    if (!opened) fail("its header is not valid");
    while (matvar_t* array = Mat_VarReadNext(opened.get())) {
      arrays_.emplace_back(array, Mat_VarFree);
      if (!complaint.empty()) break;
      // The one without a name is MATLAB's store for the insides of objects.
      if (array->name && *array->name) add(to_utf8(array->name), array);
    }
    if (!complaint.empty()) fail(complaint);
  }

  const Contents& contents() const { return contents_; }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    refuse(path_, 0, "cannot be read as a MATLAB file: {}; save it again, as plain vectors", why);
  }

  void add(const std::string& name, const matvar_t* array) {
    if (!array) return;
    std::vector<size_t> sides(array->dims, array->dims + (array->dims ? array->rank : 0));
    std::ranges::reverse(sides);
    size_t count = sides.empty() ? 0 : 1;
    for (const size_t side : sides) {
      if (__builtin_mul_overflow(count, side, &count)) fail(cite(name) + " has an impossible size");
    }
    if (array->class_type == MAT_C_STRUCT) return add_struct(name, *array, count);
    Fact fact{group_of(name), leaf_of(name)};
    const bool numeric =
        array->class_type >= MAT_C_DOUBLE && array->class_type <= MAT_C_UINT64 && !array->isComplex;
    if (array->class_type == MAT_C_CELL) {
      add_cells(name, *array, count, fact);
    } else {
      ++contents_.count;
    }
    if (array->class_type == MAT_C_CHAR && count <= kMostLineBytes) fact.texts = texts_of(*array);
    if (numeric && count == 0) fact.texts = {""};
    if (numeric && count > 0) {
      const auto read = [this, name, array, count](bool) {
        std::vector<double> numbers = numbers_of(*array);
        if (numbers.size() != count) fail(cite(name) + " lacks some of its values");
        return numbers;
      };
      if (count > 1)
        return contents_.variables.push_back({.name = name, .dimensions = sides, .read = read});
      fact.numbers = read(false);
    }
    contents_.facts.push_back(std::move(fact));
  }

  void add_struct(const std::string& name, const matvar_t& array, size_t count) {
    const size_t fields = Mat_VarGetNumberOfFields(&array);
    char* const* names = Mat_VarGetStructFieldnames(&array);
    for (size_t i = 0; fields > 0 && array.data && i < count; ++i) {
      const std::string group = count == 1 ? name : member_of(name, std::to_string(i + 1));
      for (size_t f = 0; f < fields; ++f) {
        add(member_of(group, to_utf8(names[f])), Mat_VarGetStructFieldByIndex(&array, f, i));
      }
    }
  }

  // Cells of text are one list, such as a unit for each channel.
  void add_cells(const std::string& name, const matvar_t& array, size_t count, Fact& list) {
    for (size_t i = 0; array.data && i < count; ++i) {
      const matvar_t* cell = Mat_VarGetCell(&array, static_cast<int>(i));
      if (cell && cell->class_type == MAT_C_CHAR && cell->dims) {
        list.texts.push_back(texts_of(*cell)[0]);
      } else {
        add(member_of(name, std::to_string(i + 1)), cell);
      }
    }
  }

  const std::filesystem::path& path_;
  std::vector<std::unique_ptr<matvar_t, void (*)(matvar_t*)>> arrays_;
  Contents contents_;
};

}  // namespace

bool is_matlab(std::string_view bytes) { return is_version_5(bytes) || is_version_4(bytes); }

Table read_matlab(const std::filesystem::path& path, const std::filesystem::path& file,
                  std::string_view bytes) {
  const size_t unpacked = is_version_5(bytes) ? check_elements(path, bytes) : 0;
  const Hdf5Guard guard(path, "matio");
  guard.allow(bytes.size() + unpacked);
  return table_of_variables(path, MatlabReader(path, file).contents(), "MATLAB", "variable");
}

}  // namespace hailpinn::records
