// Tells the format from the content, and hands the file to its reader.

#include "records/formats.hpp"

#include <fstream>
#include <memory>

#include "records/cells.hpp"
#include "records/encoding.hpp"
#include "records/gzip.hpp"

namespace hailpinn::records {

Format format_of(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, kHeadBytes);
  if (head.starts_with("\x1F\x8B")) return Format::gzip;
  if (head.starts_with("PK\x03\x04")) return Format::zip;
  // MATLAB 7.3 is HDF5 behind the header of a MATLAB file.
  if (is_hdf5(head)) return Format::hdf5;
  if (is_matlab(head)) return Format::matlab;
  if (is_uff(head)) return Format::uff;
  std::string storage;
  const bool binary = decode_text(head, storage).find('\0') != std::string_view::npos;
  return binary || foreign_format(head) ? Format::other : Format::text;
}

Table read_content(const std::filesystem::path& path, const std::filesystem::path& file) {
  std::error_code error;
  const size_t size = std::filesystem::file_size(file, error);
  if (error) refuse(path, 0, "cannot be read as a file: " + error.message());
  if (size > kMostFileBytes)
    refuse(path, 0, "larger than the limit of {} GiB; export a part", kMostFileBytes >> 30);
  std::ifstream stream(file, std::ios::binary);
  const auto buffer = std::make_unique_for_overwrite<char[]>(size);
  const auto load = [&](size_t from, size_t to) {
    if (!stream.read(buffer.get() + from, static_cast<std::streamsize>(to - from))) {
      refuse(path, 0, "cannot be read; check its permissions");
    }
    return std::string_view(buffer.get(), to);
  };
  const std::string_view head = load(0, std::min(size, kHeadBytes));
  const auto whole = [&] { return load(head.size(), size); };

  switch (format_of(head)) {
    case Format::text: {
      std::string storage;
      const std::string_view text = decode_text(whole(), storage);
      return is_uff(text.substr(0, kHeadBytes)) ? read_uff(path, text) : read_delimited(path, text);
    }
    case Format::uff:
      return read_uff(path, whole());
    case Format::hdf5:
      return read_hdf5(path, file);
    case Format::matlab:
      return read_matlab(path, file, whole());
    case Format::gzip: {
      if (file != path) refuse(path, 0, "it is packed with gzip twice; unpack it with gunzip");
      Table table = read_content(path, Unpacked(path, whole()).file());
      table.layout += "; packed with gzip";
      return table;
    }
    case Format::zip:
      if (auto table = read_workbook(path, file)) return std::move(*table);
      break;
    case Format::other:
      break;
  }
  refuse(path, 0,
         foreign_format(head).value_or("the file is binary, in no known format; export it as "
                                       "CSV, xlsx, UFF 58, HDF5 or a MATLAB file"));
}

}  // namespace hailpinn::records
