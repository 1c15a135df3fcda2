// Formats that labs have, and that are not read.

#include <array>

#include "base/format.hpp"
#include "records/formats.hpp"

namespace hailpinn::records {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes, name, advice;
};

constexpr std::string_view kUnpack = "unpack it, and give the files inside";
constexpr std::string_view kFromNetcdf =
    "convert it with nccopy -k nc4, or write it with xarray's to_netcdf(engine=\"h5netcdf\")";
constexpr std::string_view kFromScope = "save the waveform as CSV on the oscilloscope";

// The first that matches counts.
constexpr auto kSignatures = std::to_array<Signature>({
    {0, "TDSm", "a LabVIEW TDMS file",
     "convert it in Python with nptdms.TdmsFile.read(FILE).as_hdf(\"record.h5\")"},
    {0, "TDSh", "the index of a LabVIEW TDMS file", "convert the .tdms file beside it"},
    {0, "CDF\x01", "classic netCDF-3", kFromNetcdf},
    {0, "CDF\x02", "classic netCDF-3", kFromNetcdf},
    {0, "CDF\x05", "classic netCDF-3", kFromNetcdf},
    {0, "\x93NUMPY", "a NumPy array (npy)",
     "convert it in Python with numpy.load and numpy.savetxt"},
    {0, "PAR1\x15", "a Parquet file", "convert it in Python with pandas.read_parquet and to_csv"},
    {0, "ARROW1\0"sv, "an Arrow or Feather file",
     "convert it in Python with pandas.read_feather and to_csv"},
    {0, "RIFF", "a WAV or other RIFF file",
     "convert it in Python with scipy.io.wavfile.read and numpy.savetxt, and give rate and scale"},
    {0, "MDF     ", "an ASAM MDF file", "export it as CSV, for example with asammdf"},
    {2, ":WFM#", "a Tektronix waveform", kFromScope},
    {11, "WAVEDESC", "a LeCroy trace", kFromScope},
    {0, "\xD0\xCF\x11\xE0", "an xls workbook, or a workbook with a password",
     "save it as CSV, or as xlsx with no password"},
    {30, "mimetypeapplication/vnd.oasis", "an OpenDocument file, such as ods",
     "save it as xlsx or CSV"},
    {0, "PK\x03\x04", "a zip archive that is no xlsx workbook",
     "unpack it, and give the files inside; convert NumPy's npz with numpy.load and "
     "scipy.io.savemat"},
    {0,
     "\xFD"
     "7zXZ",
     "an xz archive", kUnpack},
    {0, "\x28\xB5\x2F\xFD", "a Zstandard archive", kUnpack},
    {4, "1AY&SY", "a bzip2 archive", kUnpack},
    {0, "7z\xBC\xAF", "a 7-Zip archive", kUnpack},
    {257, "ustar\0"sv, "a tar archive", kUnpack},
    {257, "ustar  \0"sv, "a tar archive", kUnpack},
});

}  // namespace

std::optional<std::string> foreign_format(std::string_view bytes) {
  for (const auto& [offset, signature, name, advice] : kSignatures) {
    if (offset < bytes.size() && bytes.substr(offset).starts_with(signature)) {
      return formatted("the file is {}, which hailpinn does not read; {}", name, advice);
    }
  }
  return std::nullopt;
}

}  // namespace hailpinn::records
